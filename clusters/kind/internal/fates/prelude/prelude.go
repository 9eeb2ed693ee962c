// Package prelude runs in a container before the workload does, and waits for the harness to decide its fate. The two
// speak through a folder that every container has mounted. It is built from the standard library only.
//
// It is internal to Righting: its exports are no promise.
package prelude

import (
	"os"
	"path/filepath"
	"regexp"
	"time"
)

const (
	// Dir is where nodes and containers see the folder.
	Dir = "/.righting"
	// ImageVariable holds a key for the name of the container's image.
	ImageVariable = "RIGHTING_IMAGE"
)

// RuleFile exists while there is a rule for an image. Its containers must then wait for a verdict.
func RuleFile(image string) string { return "rule-" + image }

// VerdictFile holds the fate of a pod's containers of an image. It is empty if they are spared.
func VerdictFile(podUID, image string) string { return podUID + "-" + image }

// AwaitVerdict returns the path of the file that holds this container's fate. If there is no rule, it does not exist.
func AwaitVerdict() string {
	// A container is told its pod's UID only by the sources of its mounts.
	mounts, _ := os.ReadFile("/proc/self/mountinfo")
	match := regexp.MustCompile(`/pods/([0-9a-f-]{32,36})/`).FindSubmatch(mounts)
	if match == nil {
		return ""
	}
	image := os.Getenv(ImageVariable)
	verdict := filepath.Join(Dir, VerdictFile(string(match[1]), image))
	for !exists(verdict) && exists(filepath.Join(Dir, RuleFile(image))) {
		time.Sleep(20 * time.Millisecond)
	}
	return verdict
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
