// Package cache keeps what Righting downloads or builds, in $RIGHTING_CACHE or else the user's cache folder.
//
// It is internal to Righting: its exports are no promise.
package cache

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Path returns the absolute path of an entry, which need not exist.
func Path(names ...string) (string, error) {
	root := os.Getenv("RIGHTING_CACHE")
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("finding a cache folder: %w; name one in RIGHTING_CACHE", err)
		}
		root = filepath.Join(user, "righting")
	}
	return filepath.Abs(filepath.Join(root, filepath.Join(names...)))
}

// Key digests everything that an entry is made from.
func Key(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))[:12]
}

// Fill makes the file or folder at path, unless it is there. create writes it under another name, so that an
// interrupted build never counts as done. Processes that want the same entry take turns.
func Fill(ctx context.Context, path string, create func(draft string) error) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	unlock, err := Lock(ctx, path+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	draft := path + ".draft"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := create(draft); err != nil {
		return errors.Join(err, os.RemoveAll(draft))
	}
	return os.Rename(draft, path)
}

// Lock waits for the lock at path. The kernel releases it if the process dies.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	for {
		if unlock, err := TryLock(path); unlock != nil || err != nil {
			return unlock, err
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("waiting for the process that holds %s: %w", path, context.Cause(ctx))
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// TryLock is Lock, but returns nil if another holds the lock.
func TryLock(path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, nil
		}
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return func() { _ = file.Close() }, nil
}
