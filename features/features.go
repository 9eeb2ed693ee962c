// Package features holds the bundled scenarios and their manifests, a folder for each system.
//
// It is internal to Righting: its exports are no promise.
package features

import "embed"

// FS holds the folders.
//
//go:embed autopilot bootstrap fleet installer kubernetes upgrader
var FS embed.FS
