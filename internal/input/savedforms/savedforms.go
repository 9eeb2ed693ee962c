// Package savedforms gives the tests of each reader one list of the ways in which people save the same text.
//
// It is internal to Righting: its exports are no promise.
package savedforms

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"
)

// Of returns text in each form, by name. No form moves a line.
func Of(text string) map[string][]byte {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	return map[string][]byte{
		"CRLF":              []byte(crlf),
		"CR":                []byte(strings.ReplaceAll(text, "\n", "\r")),
		"BOM":               []byte("\ufeff" + text),
		"UTF-16LE":          wide(binary.LittleEndian, "\ufeff"+crlf),
		"UTF-16BE":          wide(binary.BigEndian, "\ufeff"+text),
		"no last line end":  []byte(strings.TrimSuffix(text, "\n")),
		"blank lines after": []byte(text + "\n  \n\t\n"),
	}
}

func wide(order binary.AppendByteOrder, text string) []byte {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}
