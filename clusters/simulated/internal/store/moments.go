package store

import (
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A moment is a time in the first year of virtual time. Two runs of one scenario write much the same objects, but for
// their moments, so what a write gave in one can be moved to the moments of another.
const (
	// Year begins every moment in text.
	Year       = "2000-"
	textLayout = "2006-01-02T15:04:05"
	fineLayout = textLayout + ".000000000"
	// In protobuf, its second is the first field of a message, as a varint of five bytes, and another field follows.
	secondsTag, nanosTag, varintSize = 0x08, 0x10, 5
)

var firstMoment, endOfMoments = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).Unix(), time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC).Unix()

func isMoment(second int64) bool { return second >= firstMoment && second < endOfMoments }

// Encoded is JSON or, if Protobuf is set, protobuf, whose strings may have moments too.
type Encoded struct {
	Data     []byte
	Protobuf bool
}

// spot is where a moment is spelt.
type spot struct {
	at, size int
	moment   int64
}

var date = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)

// spots finds them in order. It reports false if there is a date of that year in another form, which a server might read.
func (e Encoded) spots() (found []spot, regular bool) {
	for at := 0; ; at++ {
		next := bytes.Index(e.Data[at:], []byte(Year))
		if next < 0 {
			break
		}
		at += next
		if moment, size := readText(e.Data[at:]); size > 0 {
			found = append(found, spot{at, size, moment})
		} else if date.Match(e.Data[at:]) {
			return nil, false
		}
	}
	if !e.Protobuf {
		return found, true
	}
	for at := 1; at+varintSize < len(e.Data); at++ {
		if e.Data[at-1] == secondsTag && e.Data[at+varintSize] == nanosTag {
			if second, size := binary.Uvarint(e.Data[at:]); size == varintSize && isMoment(int64(second)) {
				found = append(found, spot{at, size, int64(second) * 1e9})
			}
		}
	}
	slices.SortFunc(found, func(a, b spot) int { return a.at - b.at })
	return found, true
}

// readText reads the RFC 3339 time in UTC that text begins with. Its size, without the Z, is 0 if there is none.
func readText(text []byte) (moment int64, size int) {
	size = bytes.IndexByte(text[:min(len(text), len(fineLayout)+1)], 'Z')
	var t time.Time
	if size < len(textLayout) || text[len("2006-01-02T15")] != ':' || text[len(textLayout)] == ',' || t.UnmarshalText(text[:size+1]) != nil {
		return 0, 0
	}
	return t.UnixNano(), size
}

// Moments are distinct and in order, in Unix nanoseconds. With each goes its whole second, to which a server may round it.
type Moments []int64

func (m Moments) with(moment int64) Moments {
	for _, each := range [...]int64{moment, moment - moment%1e9} {
		if at, known := slices.BinarySearch(m, each); !known {
			m = slices.Insert(m, at, each)
		}
	}
	return m
}

// Abstract writes out all of some inputs and of the present second but the moments themselves, and returns those. What
// it writes does tell their order. It writes nothing, and returns nil, if they cannot be moved.
func Abstract(to io.Writer, now int64, inputs ...Encoded) Moments {
	moments, spots := Moments{now * 1e9}, make([][]spot, len(inputs))
	for i, input := range inputs {
		var regular bool
		if spots[i], regular = input.spots(); !regular || !isMoment(now) {
			return nil
		}
		for _, s := range spots[i] {
			moments = moments.with(s.moment)
		}
	}
	rank := func(moment int64) uint64 {
		at, _ := slices.BinarySearch(moments, moment)
		return uint64(at)
	}
	shape := binary.AppendUvarint(binary.AppendUvarint(nil, rank(now*1e9)), uint64(len(moments)))
	for _, moment := range moments {
		shape = append(shape, byte(min(moment%1e9, 1)))
	}
	for i, input := range inputs {
		shape = binary.AppendUvarint(binary.AppendUvarint(shape, uint64(len(input.Data))), uint64(len(spots[i])))
		for _, s := range spots[i] {
			shape = binary.AppendUvarint(append(binary.AppendUvarint(shape, uint64(s.at)), byte(s.size)), rank(s.moment))
		}
	}
	_, _ = to.Write(shape) // it is a hash
	for i, input := range inputs {
		from := 0
		for _, s := range spots[i] {
			_, _ = to.Write(input.Data[from:max(from, s.at)])
			from = s.at + s.size
		}
		_, _ = to.Write(input.Data[from:])
	}
	return moments
}

// Movable is a Body that can be moved to other moments.
type Movable interface {
	Moved(Shift) Body
	// Protobuf is the body in that encoding, or nil if it is a tree.
	Protobuf() []byte
}

// Cover reports whether a record has no other moments than these, and each where a Shift finds it.
func (m Moments) Cover(r *Record, form Form) bool {
	body, movable := r.Body.(Movable)
	shown, regular := Encoded{Data: r.JSON(form)}.spots()
	if !movable || !regular || strings.Contains(r.Name, Year) || slices.ContainsFunc(shown, func(s spot) bool { return !slices.Contains(m, s.moment) }) {
		return false
	}
	// JSON hides what bytes hold, in base64, and protobuf a fraction of a second.
	stored, regular := Encoded{body.Protobuf(), true}.spots()
	return body.Protobuf() == nil || regular && slices.Equal(momentsAt(stored), momentsAt(shown))
}

func momentsAt(spots []spot) (all []int64) {
	for _, s := range spots {
		all = append(all, s.moment)
	}
	slices.Sort(all)
	return all
}

// Shift moves each moment of From to the one at its place in To.
type Shift struct{ From, To Moments }

// Move changes the moments in e.Data, and returns that.
func (s Shift) Move(e Encoded) []byte {
	spots, _ := e.spots() // Cover has seen to that
	for _, each := range spots {
		switch at := slices.Index(s.From, each.moment); {
		case at < 0:
		case each.size == varintSize:
			binary.PutUvarint(e.Data[each.at:], uint64(s.To[at]/1e9))
		default:
			var text [len(fineLayout)]byte
			copy(e.Data[each.at:][:each.size], time.Unix(0, s.To[at]).UTC().AppendFormat(text[:0], fineLayout))
		}
	}
	return e.Data
}

// Tree returns a JSON object with its moments moved, which shares all else with it.
func (s Shift) Tree(tree map[string]any) map[string]any {
	if moved, changed := s.value(tree); changed {
		return moved.(map[string]any)
	}
	return tree
}

func (s Shift) text(text string) string {
	if len(text) < len(textLayout) || !strings.Contains(text, Year) {
		return text
	}
	return string(s.Move(Encoded{Data: []byte(text)}))
}

func (s Shift) value(value any) (moved any, changed bool) {
	switch old := value.(type) {
	case string:
		if text := s.text(old); text != old {
			return text, true
		}
	case []any:
		var list []any
		for i, item := range old {
			if item, changed := s.value(item); changed {
				if list == nil {
					list = slices.Clone(old)
				}
				list[i] = item
			}
		}
		if list != nil {
			return list, true
		}
	case map[string]any:
		if fields := s.fields(old); fields != nil {
			return fields, true
		}
	}
	return value, false
}

// fields returns nil if nothing moves.
func (s Shift) fields(old map[string]any) (moved map[string]any) {
	renamed := false
	for key, field := range old {
		field, changed := s.value(field)
		if renamed = renamed || s.text(key) != key; moved == nil && (changed || renamed) {
			moved = maps.Clone(old)
		}
		if changed {
			moved[key] = field
		}
	}
	if !renamed {
		return moved
	}
	fields := make(map[string]any, len(moved))
	for key, field := range moved {
		fields[s.text(key)] = field
	}
	return fields
}
