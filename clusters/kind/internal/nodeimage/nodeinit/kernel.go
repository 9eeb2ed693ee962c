package main

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const cgroups = "/sys/fs/cgroup"

func prepareMounts() error {
	if id, _ := os.ReadFile("/etc/machine-id"); len(id) == 0 {
		if err := write("/etc/machine-id", fmt.Sprintf("%.16x\n", sha256.Sum256([]byte(rand.Text())))); err != nil {
			return err
		}
	}
	_, err := run("", "mount", "--make-rshared", "/")
	return err
}

// prepareCgroups makes the cgroup that kind names as the kubelet's root. The mounts show only this container's own
// subtrees, and are read-only when --privileged was narrowed.
func prepareCgroups() error {
	mounts, err := run("", "findmnt", "--raw", "--noheadings", "--types=cgroup,cgroup2", "--output=TARGET")
	if err != nil {
		return err
	}
	for mount := range strings.FieldsSeq(mounts) {
		if _, err := run("", "mount", "--options=remount,bind,rw", mount); err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Join(mount, "kubelet"), 0o755); err != nil {
			return err
		}
	}
	if exists(cgroups + "/cgroup.controllers") {
		return delegateControllers()
	}
	// In cgroup v1 a new cpuset is empty, and takes no process.
	for _, name := range []string{"cpuset.cpus", "cpuset.mems"} {
		all, err := os.ReadFile(filepath.Join(cgroups, "cpuset", name))
		if err = errors.Join(err, write(filepath.Join(cgroups, "cpuset/kubelet", name), string(all))); err != nil {
			return err
		}
	}
	return nil
}

// delegateControllers first empties the root, since in cgroup v2 only a group without processes can pass controllers on.
func delegateControllers() error {
	processes, listErr := os.ReadFile(cgroups + "/cgroup.procs")
	controllers, err := os.ReadFile(cgroups + "/cgroup.controllers")
	err = errors.Join(listErr, err)
	for pid := range strings.FieldsSeq(string(processes)) {
		err = errors.Join(err, write(cgroups+"/init/cgroup.procs", pid))
	}
	for controller := range strings.FieldsSeq(string(controllers)) {
		err = errors.Join(err,
			write(cgroups+"/cgroup.subtree_control", "+"+controller),
			write(cgroups+"/kubelet/cgroup.subtree_control", "+"+controller))
	}
	return err
}

// shieldSysctls keeps the kubelet from changing settings of the whole machine, by covering each with the value it wants.
func shieldSysctls() error {
	for name, value := range map[string]string{
		"kernel/keys/root_maxbytes": "25000000",
		"kernel/keys/root_maxkeys":  "1000000",
		"kernel/panic":              "10",
		"kernel/panic_on_oops":      "1",
		"vm/overcommit_memory":      "1",
		"vm/panic_on_oom":           "0",
	} {
		cover := filepath.Join("/run/sysctl", name)
		if err := write(cover, value+"\n"); err != nil {
			return err
		}
		if _, err := run("", "mount", "--bind", cover, filepath.Join("/proc/sys", name)); err != nil {
			return err
		}
	}
	return nil
}

// writeBaseSpec writes the template for containers where the stock image has it: containerd's default, less its low limits.
func writeBaseSpec() error {
	const path = "/etc/containerd/cri-base.json"
	if exists(path) {
		return nil
	}
	text, err := run("", "ctr", "oci", "spec")
	if err != nil {
		return err
	}
	var spec map[string]any
	if err := json.Unmarshal([]byte(text), &spec); err != nil {
		return err
	}
	if process, ok := spec["process"].(map[string]any); ok {
		delete(process, "rlimits")
	}
	edited, err := json.Marshal(spec)
	return errors.Join(err, write(path, string(edited)))
}
