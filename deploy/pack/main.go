// Command pack is a sidecar that brings a folder out of a pod through its log. When it is told to stop, it prints the
// folder as a gzipped tar archive in base64.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

const (
	// bytesPerLine fills 4096 characters. The runtime adds about 40 to each line.
	bytesPerLine = 3072
	// maxArchive keeps the log under the 10 MiB at which a kubelet rotates it, and so loses its start.
	maxArchive = 7 << 20
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: pack FOLDER")
	}
	stopped, release := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	<-stopped.Done()
	release()
	if err := pack(os.Stdout, os.DirFS(os.Args[1])); err != nil {
		log.Fatalf("packing %s: %v", os.Args[1], err)
	}
}

func pack(to io.Writer, folder fs.FS) error {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	if err := errors.Join(archive.AddFS(folder), archive.Close(), compressor.Close()); err != nil {
		return err
	}
	if packed.Len() > maxArchive {
		return fmt.Errorf("it takes %d bytes, and a log holds %d; use more shards, or a persistent volume", packed.Len(), maxArchive)
	}
	for line := range slices.Chunk(packed.Bytes(), bytesPerLine) {
		if _, err := fmt.Fprintln(to, base64.StdEncoding.EncodeToString(line)); err != nil {
			return err
		}
	}
	return nil
}
