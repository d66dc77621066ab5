package publish

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// parseBatchSize reads a number or a percentage of total, and gives at least one.
func parseBatchSize(text string, total int) (int, error) {
	number, isShare := strings.CutSuffix(text, "%")
	size, err := strconv.ParseFloat(number, 64)
	if err != nil || !(size > 0) {
		return 0, fmt.Errorf("the batch size '%s' is not a number or a percentage above zero", text)
	}
	if isShare {
		size *= float64(total) / 100
	}
	return int(math.Max(1, math.Min(size, float64(total)))), nil
}

// sendInBatches keeps the job running on a number of minions: as one ends, the next begins.
func (s *sending) sendInBatches(ctx context.Context, size string) error {
	waiting := s.request.Only
	free, err := parseBatchSize(size, len(waiting))
	if err != nil {
		return s.in.UsageError(err)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s.report.targeted = len(waiting)
	updates, freed := make(chan control.Update), make(chan struct{}, len(waiting))
	isHalted := func() bool { return s.report.hasFailure() && (s.flags.IsOn("failhard") || s.cfg.Bool("failhard")) }
	for running := 0; running > 0 || (len(waiting) > 0 && !isHalted()); {
		if n := min(free, len(waiting)); n > 0 && !isHalted() {
			s.startBatch(ctx, cancel, waiting[:n], updates)
			waiting, free, running = waiting[n:], free-n, running+n
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-freed:
			free++
		case update := <-updates:
			if err := s.report.add(update); err != nil {
				return err
			}
			if update.Return != nil {
				running--
				time.AfterFunc(module.Seconds(s.batchWait), func() { freed <- struct{}{} })
			}
		}
	}
	if len(waiting) > 0 {
		return fmt.Errorf("ERROR: The batch stopped at a failure, so the job was not sent to %s", value.Repr(value.Of(waiting)))
	}
	return nil
}

// startBatch sends the job to some minions, and passes on one return for each.
func (s *sending) startBatch(ctx context.Context, fail context.CancelCauseFunc, minions []wire.MinionID, updates chan<- control.Update) {
	if s.report.printer.Status.Clear(); !s.report.static {
		fmt.Fprintf(s.in.Stdout, "\nExecuting run on %s\n\n", value.Repr(value.Of(minions)))
	}
	request := s.request
	request.Only = minions
	pass := func(update control.Update) error {
		select {
		case updates <- update:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	go func() {
		heard := map[wire.MinionID]bool{}
		err := s.master.Run(ctx, request, func(update control.Update) error {
			heard[update.Minion] = true
			return pass(update)
		})
		if err != nil && !errors.Is(err, control.ErrNoMatch) {
			fail(err)
			return
		}
		for _, id := range minions {
			if !heard[id] {
				_ = pass(control.Update{Minion: id, Return: &wire.Return{Missing: "The target no longer selected it when its turn came"}})
			}
		}
	}()
}
