package auth

import (
	"net/netip"
	"strings"
	"sync"
	"time"
)

// throttle counts the failed logins of the present minute. An origin has limit of them for one
// user and ten times that in all, so that one client behind a proxy does not lock out the rest.
type throttle struct {
	limit int // 0 means none

	mu     sync.Mutex
	since  time.Time
	counts map[attempt]int
}

type attempt struct {
	origin, user string
	anyUser      bool
}

func attemptsOf(origin, user string) (byUser, byOrigin attempt) {
	if address, err := netip.ParseAddr(origin); err == nil && address.Is6() { // one host has a whole /64
		origin = netip.PrefixFrom(address, 64).Masked().String()
	}
	return attempt{origin: origin, user: strings.ToLower(user)}, attempt{origin: origin, anyUser: true}
}

func (t *throttle) isSpent(now time.Time, origin, user string) bool {
	const usersPerOrigin = 10
	t.mu.Lock()
	defer t.mu.Unlock()
	byUser, byOrigin := attemptsOf(origin, user)
	return t.limit > 0 && now.Sub(t.since) < time.Minute && (t.counts[byUser] >= t.limit || t.counts[byOrigin] >= t.limit*usersPerOrigin)
}

func (t *throttle) add(now time.Time, origin, user string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now.Sub(t.since) >= time.Minute {
		t.since, t.counts = now, map[attempt]int{}
	}
	byUser, byOrigin := attemptsOf(origin, user)
	t.counts[byUser]++
	t.counts[byOrigin]++
}
