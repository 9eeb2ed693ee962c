//go:build !linux

package lockstep

import "errors"

// checkpoint needs Linux, as lock-step does.
type checkpoint struct {
	*link
	files files
}

func freeze(*player) *checkpoint { return nil }

func (*checkpoint) resume(*player) (*link, error) { return nil, errors.ErrUnsupported }
