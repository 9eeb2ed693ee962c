package store

import (
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/storage"
)

// List returns the records of a namespace, or with "" of all, sorted by key.
func (db *DB) List(table, namespace string) []*Record {
	records, _, _ := db.ListAt(table, namespace, 0) // the present is never compacted
	return records
}

// ListAt is List as of a revision, or with 0 as of now. It also returns the revision.
func (db *DB) ListAt(table, namespace string, revision uint64) ([]*Record, uint64, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	t := db.table(table)
	switch {
	case revision == 0:
		revision = *t.revision
	case revision > *t.revision:
		return nil, 0, storage.NewTooLargeResourceVersionError(revision, *t.revision, 1)
	case revision < t.compacted:
		return nil, 0, t.expired(revision)
	}
	past := t
	if revision < t.changed {
		past = t.atRevision(revision)
	}
	return past.within(namespace), revision, nil
}

func (t *table) expired(revision uint64) error {
	return apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d (%d)", revision, t.compacted))
}

// atRevision returns a copy of the table's records with the changes after revision undone.
func (t *table) atRevision(revision uint64) *table {
	past := &table{records: slices.Clone(t.records)}
	for _, change := range slices.Backward(t.history) {
		if change.After.Revision <= revision {
			break
		}
		switch at, _ := past.find(change.After.Key); {
		case change.Deleted:
			past.records = slices.Insert(past.records, at, change.Before)
		case change.Before == nil:
			past.records = slices.Delete(past.records, at, at+1)
		default:
			past.records[at] = change.Before
		}
	}
	return past
}

func (t *table) within(namespace string) []*Record {
	if namespace == "" {
		return slices.Clone(t.records)
	}
	first, _ := t.find(Key{Namespace: namespace})
	end := first
	for end < len(t.records) && t.records[end].Namespace == namespace {
		end++
	}
	return slices.Clone(t.records[first:end])
}
