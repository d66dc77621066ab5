package cli

import (
	"errors"
	"os"
	"runtime/pprof"
)

// AddProfilingFlags adds the flags that [Flags.StartProfile] reads.
func (f *Flags) AddProfilingFlags() {
	f.Bool("enable-profiling", false, "Write a CPU profile, for 'go tool pprof'.")
	f.String("profiling-path", "/tmp/stats", "Write that profile into this `DIR`.")
}

// StartProfile records a CPU profile until stop is called, if the flags ask for one.
func (f *Flags) StartProfile() (stop func(), err error) {
	if !f.IsOn("enable-profiling") {
		return func() {}, nil
	}
	dir := f.Text("profiling-path")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(dir, f.saltName+"-*.pprof")
	if err != nil {
		return nil, err
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() {
		pprof.StopCPUProfile()
		_ = file.Close()
	}, nil
}
