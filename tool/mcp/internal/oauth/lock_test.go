package oauth

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"
)

func TestAWaitThatEndedDoesNotKeepTheLock(t *testing.T) {
	a := &Account{path: filepath.Join(t.TempDir(), "account.json")}
	held, err := a.lock(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	brief, stop := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer stop()
	if _, err := a.lock(brief); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a second lock gave %v", err)
	}
	for range 3 {
		_ = held.Close()
		if held, err = a.lock(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	_ = held.Close()
}
