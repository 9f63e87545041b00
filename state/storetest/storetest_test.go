package storetest_test

import (
	"testing"

	"github.com/callplan/callplan/state"
	"github.com/callplan/callplan/state/storetest"
)

func TestMemory(t *testing.T) {
	storetest.Run(t, state.NewMemory())
}

// Give this function a name such as TestMyStore, and your own store.
func Example() {
	_ = func(t *testing.T) {
		storetest.Run(t, state.NewMemory())
	}
}
