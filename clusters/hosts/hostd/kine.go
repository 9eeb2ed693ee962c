package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"net"
	"os/exec"
	"time"
)

const kineAddress = "127.0.0.1:2379"

// runKine is the machine's store. kine listens only once it has logged in to the datastore and made its table.
func runKine(ctx context.Context, dataSource string, up func(), report func(line string)) error {
	kine := exec.CommandContext(ctx, "kine", "--endpoint", dataSource, "--listen-address", kineAddress, "--metrics-bind-address", "0")
	output, err := kine.StderrPipe()
	if err != nil {
		return err
	}
	if err := kine.Start(); err != nil {
		return err
	}
	alive, died := context.WithCancel(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		for sleep(alive, 100*time.Millisecond) == nil {
			if conn, err := net.Dial("tcp", kineAddress); err == nil {
				_ = conn.Close()
				up()
				return
			}
		}
	}()
	var last string
	for lines := bufio.NewScanner(output); lines.Scan(); {
		last = lines.Text()
		log.Print(last)
		report(last)
	}
	died()
	<-watched
	return fmt.Errorf("kine ended (%v): %s", kine.Wait(), last)
}
