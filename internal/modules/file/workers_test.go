package file

import (
	"slices"
	"testing"
)

func TestSideBySideTakesEachIndexOnce(t *testing.T) {
	calls := make([]int, 1000)
	sideBySide(4, len(calls), func(i int) { calls[i]++ })
	if slices.Min(calls) != 1 || slices.Max(calls) != 1 {
		t.Errorf("the calls for each index were %v", calls)
	}
}

func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if problem := recover(); problem != "bug" {
			t.Errorf("recovered %v", problem)
		}
	}()
	sideBySide(4, 10, func(int) { panic("bug") })
}
