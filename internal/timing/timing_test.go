package timing

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestPollsSlowDownAndEndWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		ctx, stop := context.WithTimeout(t.Context(), 12*time.Second)
		defer stop()
		var seconds []float64
		for range Polls(ctx, time.Second, 3*time.Second) {
			if seconds = append(seconds, time.Since(start).Seconds()); len(seconds) == 5 {
				stop()
			}
		}
		if want := []float64{0, 1, 3, 6, 9}; !slices.Equal(seconds, want) {
			t.Errorf("polled at %v, want %v", seconds, want)
		}
		if !Past(start) || Past(time.Now().Add(time.Second)) || Past(time.Time{}) {
			t.Error("only the start should be past")
		}
	})
}
