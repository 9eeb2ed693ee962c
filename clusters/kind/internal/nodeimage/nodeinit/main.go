// Nodeinit does for a kind node what systemd and the entry point do in the stock image. Under the name systemctl it
// answers what kubeadm and kind ask of that command. It is built alone, from the standard library only.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

func main() {
	if filepath.Base(os.Args[0]) == "systemctl" {
		os.Exit(systemctl(os.Args[1:]))
	}
	if err := boot(); err != nil {
		log.Fatal(err)
	}
	select {}
}

func boot() error {
	for _, step := range []func() error{prepareMounts, prepareCgroups, shieldSysctls, prepareNetwork, writeBaseSpec} {
		if err := step(); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(unitDir, 0o755); err != nil {
		return err
	}
	// kubeadm starts the kubelet once it has configured it.
	if !exists(kubeletConfig) {
		if err := setWanted("kubelet", false); err != nil {
			return err
		}
	}
	go supervise("containerd", func() []string { return nil })
	for !exists("/run/containerd/containerd.sock") {
		time.Sleep(poll)
	}
	// kind waits for these words, but not for as long as the import may take.
	log.Print("Reached target Multi-User System")
	if err := importImages(); err != nil {
		return err
	}
	go supervise("kubelet", kubeletArguments)
	return nil
}

const (
	kubeletConfig = "/var/lib/kubelet/config.yaml"
	kubeletFlags  = "/var/lib/kubelet/kubeadm-flags.env"
)

func kubeletArguments() []string {
	assignment, _ := os.ReadFile(kubeletFlags)
	_, flags, _ := strings.Cut(strings.TrimSpace(string(assignment)), "=")
	return append(strings.Fields(strings.Trim(flags, `"`)),
		"--config="+kubeletConfig,
		"--kubeconfig=/etc/kubernetes/kubelet.conf",
		"--bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf")
}

func importImages() error {
	const done = "/var/lib/containerd/imported"
	if exists(done) {
		return nil
	}
	pattern := "/kind/images/every-node/*.tar"
	// kind sets this variable on control planes alone.
	if os.Getenv("KUBECONFIG") != "" {
		pattern = "/kind/images/*/*.tar"
	}
	archives, _ := filepath.Glob(pattern)
	errs := make([]error, len(archives))
	var imports sync.WaitGroup
	for i, archive := range archives {
		imports.Go(func() { _, errs[i] = run("", "ctr", "--namespace=k8s.io", "images", "import", archive) })
	}
	imports.Wait()
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return write(done, "")
}

func run(input, program string, args ...string) (string, error) {
	var complaints bytes.Buffer
	command := exec.Command(program, args...)
	command.Stdin, command.Stderr = strings.NewReader(input), &complaints
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", command, err, &complaints)
	}
	return string(output), nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func write(path, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
}
