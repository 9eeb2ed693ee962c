package sched

import "sync/atomic"

// progress counts scheduler iterations for the watchdog, which lives outside the bubble.
var progress atomic.Int64
