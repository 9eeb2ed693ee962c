package sched

import "os"

// NoShortcuts names a variable which, if set, turns off all that is done only to make runs quicker.
const NoShortcuts = "RIGHTING_NO_SHORTCUTS"

// Shortcuts reports whether work may be skipped whose outcome is known, or decides nothing.
func Shortcuts() bool { return os.Getenv(NoShortcuts) == "" }
