package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// systemctl and the supervisors speak through unitDir: UNIT.off asks that a unit be down, and UNIT.pid says that it is up.
const (
	unitDir = "/run/units"
	poll    = 50 * time.Millisecond
)

func offFile(unit string) string { return filepath.Join(unitDir, unit+".off") }
func pidFile(unit string) string { return filepath.Join(unitDir, unit+".pid") }

func setWanted(unit string, wanted bool) error {
	if wanted {
		return os.RemoveAll(offFile(unit))
	}
	return write(offFile(unit), "")
}

// supervise keeps a program running whenever it is wanted.
func supervise(unit string, arguments func() []string) {
	output, err := os.OpenFile("/var/log/"+unit+".log", os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	if err != nil {
		log.Fatal(err)
	}
	for ; ; time.Sleep(4 * poll) {
		if exists(offFile(unit)) {
			continue
		}
		command := exec.Command(unit, arguments()...)
		command.Stdout, command.Stderr = output, output
		if err := command.Start(); err != nil {
			log.Fatal(err)
		}
		if err := write(pidFile(unit), strconv.Itoa(command.Process.Pid)); err != nil {
			log.Fatal(err)
		}
		log.Printf("%s ended: %v", unit, command.Wait())
		_ = os.Remove(pidFile(unit))
	}
}

func stop(unit string) error {
	if err := setWanted(unit, false); err != nil {
		return err
	}
	for signalled := 0; ; time.Sleep(poll) {
		text, err := os.ReadFile(pidFile(unit))
		if err != nil {
			return nil
		}
		if pid, _ := strconv.Atoi(string(text)); pid > 0 && pid != signalled {
			signalled = pid
			_ = syscall.Kill(pid, syscall.SIGTERM)
		}
	}
}

func systemctl(args []string) (exitCode int) {
	args = append(args, "", "")
	verb, unit := args[0], strings.TrimSuffix(args[1], ".service")
	var err error
	switch verb {
	case "daemon-reload", "enable", "is-enabled":
	case "status":
		fmt.Println("Loaded: loaded")
	case "is-active":
		if !exists(pidFile(unit)) {
			fmt.Println("inactive")
			return 3
		}
		fmt.Println("active")
	case "start":
		err = setWanted(unit, true)
	case "stop":
		err = stop(unit)
	case "restart":
		if err = stop(unit); err == nil {
			err = setWanted(unit, true)
		}
	default:
		err = fmt.Errorf("this node has no systemd, and cannot %q", verb)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}
