package store

import (
	"crypto/sha256"
	"strconv"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/storage/names"
)

// Generated names end as they do in Kubernetes.
const (
	suffixLetters = "bcdfghjklmnpqrstvwxz2456789"
	suffixLength  = 5
)

func uidCounterKey(table string, key Key) string { return "uid " + table + " " + key.String() }

// Count returns how often it was called before with this name.
func (db *DB) Count(name string) uint64 {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.counters[name]++
	return db.counters[name] - 1
}

// UID returns the UID of the object that has this key, or of the next to have it. Like Name, it depends on no random source and on no other
// object, so the order of unrelated writes cannot change it.
func (db *DB) UID(table string, key Key) types.UID {
	counter := uidCounterKey(table, key)
	db.mu.Lock()
	n := db.counters[counter]
	db.mu.Unlock()
	return asUID(db.digest(counter, n))
}

// DryRunUID returns a UID that no object will have.
func (db *DB) DryRunUID(table string, key Key) types.UID {
	counter := "dry run " + uidCounterKey(table, key)
	return asUID(db.digest(counter, db.Count(counter)))
}

func asUID(sum [sha256.Size]byte) types.UID {
	sum[6], sum[8] = sum[6]&0x0f|0x40, sum[8]&0x3f|0x80
	return types.UID(uuid.UUID(sum[:16]).String())
}

// Name returns an unused name for metadata.generateName.
func (db *DB) Name(table, namespace, prefix string) string {
	prefix, counter := nameCounterKey(table, namespace, prefix)
	for {
		if name := withSuffix(prefix, db.digest(counter, db.Count(counter))); db.Get(table, Key{namespace, name}) == nil {
			return name
		}
	}
}

func nameCounterKey(table, namespace, generateName string) (prefix, counter string) {
	prefix = generateName[:min(len(generateName), names.MaxGeneratedNameLength)]
	return prefix, "name " + table + " " + namespace + "/" + prefix
}

// TakeName does as Name would, if that would give this key's name at its first try. With no prefix, any name will do.
func (db *DB) TakeName(table string, key Key, prefix string) bool {
	if prefix == "" {
		return true
	}
	prefix, counter := nameCounterKey(table, key.Namespace, prefix)
	free := db.Get(table, key) == nil
	db.mu.Lock()
	defer db.mu.Unlock()
	if !free || withSuffix(prefix, db.digest(counter, db.counters[counter])) != key.Name {
		return false
	}
	db.counters[counter]++
	return true
}

// Suffixed returns a name that looks generated, and depends only on its arguments.
func Suffixed(prefix, seed string) string { return withSuffix(prefix, sha256.Sum256([]byte(seed))) }

func withSuffix(prefix string, sum [sha256.Size]byte) string {
	name := []byte(prefix)
	for _, b := range sum[:suffixLength] {
		name = append(name, suffixLetters[int(b)%len(suffixLetters)])
	}
	return string(name)
}

func (db *DB) digest(counter string, n uint64) [sha256.Size]byte {
	return sha256.Sum256([]byte(db.name + " " + counter + " " + strconv.FormatUint(n, 10)))
}
