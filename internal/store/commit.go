package store

import (
	"context"
	"errors"
)

// write is a change that waits for its commit. It may run again if its group fails.
type write struct {
	do        func(context.Context, handle) error
	committed chan error
}

// commit returns once the change is on disk.
func (s *Store) commit(do func(context.Context, handle) error) error {
	w := write{do, make(chan error, 1)}
	select {
	case s.writes <- w:
		return <-w.committed
	case <-s.closing:
		return errors.New("the store is closed")
	}
}

func (s *Store) exec(statement string, args ...any) error {
	return s.commit(func(ctx context.Context, tx handle) error {
		_, err := tx.exec(ctx, statement, args...)
		return err
	})
}

// commitInGroups gives all waiting changes one fsync, since one each would allow only some 200 a second.
func (s *Store) commitInGroups(ctx context.Context) {
	defer close(s.closed)
	for {
		select {
		case first := <-s.writes:
			s.commitGroup(ctx, s.gather(first))
		case <-s.closing:
			return
		}
	}
}

func (s *Store) commitGroup(ctx context.Context, group []write) {
	err := s.apply(ctx, group)
	for i, w := range group {
		if err != nil && len(group) > 1 { // so that only the one at fault fails
			w.committed <- s.apply(ctx, group[i:i+1])
		} else {
			w.committed <- err
		}
	}
}

func (s *Store) gather(first write) []write {
	const largestGroup = 512
	group := []write{first}
	for len(group) < largestGroup {
		select {
		case w := <-s.writes:
			group = append(group, w)
		default:
			return group
		}
	}
	return group
}

func (s *Store) apply(ctx context.Context, group []write) error {
	return s.db.transact(ctx, func(tx handle) error {
		for _, w := range group {
			if err := w.do(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	})
}
