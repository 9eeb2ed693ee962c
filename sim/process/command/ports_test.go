package command

import "testing"

func TestAPortIsGivenOutOnceWhileItIsHeld(t *testing.T) {
	given := map[int]bool{}
	// So many draws would almost surely meet, were it left to chance.
	for range 500 {
		port, err := freePort(t.Context())
		if err != nil || given[port] {
			t.Fatalf("got %d, %v", port, err)
		}
		given[port] = true
	}
}
