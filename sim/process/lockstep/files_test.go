package lockstep

import (
	"io/fs"
	"os"
	"slices"
	"syscall"
	"testing"
)

func TestARootIsChangedIntoAnother(t *testing.T) {
	folder, root := fs.ModeDir|0o700, t.TempDir()
	have, err := readFiles(root)
	for i, want := range []files{
		{have[0], {"/a", folder, ""}, {"/a/b", 0o600, "one"}, {"/c", fs.ModeSymlink, "a/b"}, {"/d", 0o400, ""}},
		{have[0], {"/a", folder | 0o055, ""}, {"/a/b", 0o600, "two"}, {"/c", folder, ""}, {"/c/e", 0o666, "three"}, {"/d", 0o400, ""}},
		{have[0], {"/a", fs.ModeSymlink, "nowhere"}},
	} {
		if err == nil {
			err = have.change(root, want)
		}
		if err == nil {
			have, err = readFiles(root)
		}
		if err != nil || !slices.Equal(have, want) {
			t.Fatalf("change %d: got %#v, %v", i, have, err)
		}
	}
}

func TestWhatCannotBeCopiedIsNotRead(t *testing.T) {
	for name, add := range map[string]func(path string) error{
		"a pipe":       func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"a large file": func(path string) error { return os.WriteFile(path, make([]byte, mostFileBytes+1), 0o600) },
	} {
		root := t.TempDir()
		if err := add(root + "/a"); err != nil {
			t.Fatal(err)
		}
		if _, err := readFiles(root); err == nil {
			t.Errorf("%s was read", name)
		}
	}
}
