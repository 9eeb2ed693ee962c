// Package source reads text files as people save them, and collects what is wrong with them by line.
//
// It is internal to Righting: its exports are no promise.
package source

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileBytes is the size of the largest file that is read.
const MaxFileBytes = 32 << 20

// Forbidden are the characters that no file may hold.
const Forbidden = "\x00\x1b"

const byteOrderMark = "\ufeff"

// Read returns a file of fsys or, if fsys is nil, of the disk. It stops one byte past the limit, for Decode to refuse.
func Read(fsys fs.FS, name string) ([]byte, error) {
	open := func(name string) (fs.File, error) { return os.Open(name) }
	if fsys != nil {
		open = fsys.Open
	}
	file, err := open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
}

// Unreadable explains an error from opening or reading name.
func Unreadable(name string, err error) error {
	problems := Problems{File: name}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		problems.Add(0, "there is no such file or folder; check the path")
	} else {
		problems.Add(0, "it cannot be read (%v); check the path and its permissions", err)
	}
	return problems.Err()
}

// Decode returns data as UTF-8 with \n line ends. If it is not text, Decode says why in problems and returns false.
func Decode(data []byte, firstLine int, problems *Problems) (string, bool) {
	if len(data) > MaxFileBytes {
		problems.Add(0, "it is larger than the limit of %d MiB; split it", MaxFileBytes>>20)
		return "", false
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	// The decoder puts a replacement character for the half of one that ends a file.
	if err != nil || bytes.HasSuffix(decoded, []byte("\ufffd")) && !utf8.Valid(data) {
		problems.Add(0, "it is cut short or damaged; save it as UTF-8")
		return "", false
	}
	// Files that were joined with cat keep a mark at the start of each.
	text := strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(string(decoded))
	text = strings.ReplaceAll(strings.TrimLeft(text, byteOrderMark), "\n"+byteOrderMark, "\n")
	text = strings.TrimSuffix(text, "\x1a") // the end-of-file mark of DOS
	for line := range strings.Lines(text) {
		switch {
		case strings.Contains(line, "\x00"):
			problems.Add(firstLine, "this line holds a NUL, as UTF-16 without a byte order mark does; save the file as UTF-8, or type the line again")
		case !utf8.ValidString(line):
			problems.Add(firstLine, "this line is not UTF-8 or UTF-16 text; save the file as UTF-8")
		case strings.ContainsAny(line, Forbidden):
			problems.Add(firstLine, "this line holds a terminal's colour code, which may not show in an editor; type it again")
		default:
			firstLine++
			continue
		}
		return "", false
	}
	return text, true
}
