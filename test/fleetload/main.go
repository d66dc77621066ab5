// Fleetload measures a real master under thousands of minion connections, all from this one process, on loopback.
//
//	go run ./test/fleetload -bin bin -minions 10000
//	go run ./test/fleetload -bin bin -soak 100000
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"
)

type options struct {
	bin                    string
	minions, pillars, soak int
	limit                  time.Duration
}

func main() {
	var o options
	flag.StringVar(&o.bin, "bin", "bin", "the folder of the built commands")
	flag.IntVar(&o.minions, "minions", 10_000, "how many minions connect")
	flag.IntVar(&o.pillars, "pillars", 1000, "how many of them ask at once for a pillar of 50 files")
	flag.IntVar(&o.soak, "soak", 0, "instead, run this many jobs on one real minion, and watch the memory of both daemons")
	flag.DurationVar(&o.limit, "limit", 10*time.Minute, "give up after this long")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options, out io.Writer) (err error) {
	ctx, cancel := context.WithTimeout(ctx, o.limit)
	defer cancel()
	site, err := newSite(o.bin)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, site.close()) }()
	if o.soak > 0 {
		return soak(ctx, site, o.soak, out)
	}
	return measureFleet(ctx, site, o, out)
}
