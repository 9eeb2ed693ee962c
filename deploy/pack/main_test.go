package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"encoding/base64"
	"io"
	"testing"
	"testing/fstest"
)

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.Read(data)
	return data
}

func TestAFolderComesBackFromTheLog(t *testing.T) {
	want := noise(3 * bytesPerLine)
	var printed bytes.Buffer
	if err := pack(&printed, fstest.MapFS{"result.json": {Data: want}}); err != nil {
		t.Fatal(err)
	}
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, &printed))
	if err != nil {
		t.Fatal(err)
	}
	archive := tar.NewReader(unzipped)
	header, err := archive.Next()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(archive); err != nil || header.Name != "result.json" || !bytes.Equal(got, want) {
		t.Errorf("got %d other bytes in %s: %v", len(got), header.Name, err)
	}
}

func TestAFolderTooLargeForALogIsRefused(t *testing.T) {
	var printed bytes.Buffer
	if err := pack(&printed, fstest.MapFS{"trace": {Data: noise(maxArchive)}}); err == nil || printed.Len() > 0 {
		t.Errorf("%d bytes were printed, and the error is %v", printed.Len(), err)
	}
}
