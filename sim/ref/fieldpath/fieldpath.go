// Package fieldpath reads and writes fields of JSON-like values by paths such as spec.ports[0].name,
// metadata.labels["a.b/c"] and status.conditions[type=Ready].reason.
package fieldpath

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Path is a parsed path.
type Path []Segment

// Segment is a map's key, a list's index, or the item of a list whose field has a value.
type Segment struct {
	Key          string
	Index        int
	Field, Value string
	InList       bool
}

const quoted = `"((?:[^"\\]|\\["\\])*)"`

var (
	nextSegment = regexp.MustCompile(`^(?:\.([^.\[\]\s"]+)|\[(\d{1,6})\]|\[` + quoted + `\]|\[(\w+)=(?:` + quoted + `|'([^']*)'|([^\]"'=][^\]]*))\])`)
	// jsonPath finds, outside quotes, what JSONPath would give a meaning, and a path would take for part of a name.
	jsonPath = regexp.MustCompile(`^\{|^\$\.|\\\.|\.\*($|[.\[])|\[\w+=[^\]]*(,|&&)\w+=`)
	// needsQuotes matches a value that cannot pick an item as it is.
	needsQuotes = regexp.MustCompile(`^['=]|[\]"\\*]|(,|&&)\w+=`)
	quotedParts = regexp.MustCompile(quoted)
	escaper     = strings.NewReplacer(`"`, `\"`, `\`, `\\`)
	unescaper   = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
)

// Parse reads a path.
func Parse(text string) (Path, error) {
	var path Path
	rest := text
	if rest == "" || rest[0] != '.' && rest[0] != '[' {
		rest = "." + rest
	}
	foreign := jsonPath.MatchString(quotedParts.ReplaceAllString(text, `""`))
	for rest != "" {
		m := nextSegment.FindStringSubmatch(rest)
		if m == nil || foreign {
			return nil, fmt.Errorf(`%s is no field path; write one like spec.ports[0].name, status.conditions[type=Ready] or metadata.labels["a.b/c"]`, text)
		}
		index, _ := strconv.Atoi(m[2])
		path = append(path, Segment{
			Key: m[1] + unescaper.Replace(m[3]), Index: index, Field: m[4], Value: unescaper.Replace(m[5]) + m[6] + m[7], InList: m[2] != "" || m[4] != "",
		})
		rest = rest[len(m[0]):]
	}
	return path, nil
}

// String spells the path as Leaves does.
func (p Path) String() string {
	text := ""
	for _, s := range p {
		text = s.After(text)
	}
	return text
}

// After spells the segment after the path of its parent.
func (s Segment) After(parent string) string {
	switch {
	case !s.InList:
		return Child(parent, s.Key)
	case needsQuotes.MatchString(s.Value):
		return parent + "[" + s.Field + `="` + escaper.Replace(s.Value) + `"]`
	case s.Field != "":
		return parent + "[" + s.Field + "=" + s.Value + "]"
	}
	return parent + "[" + strconv.Itoa(s.Index) + "]"
}

// find returns the position in list that the segment names, or -1.
func (s Segment) find(list []any) int {
	if s.Field == "" {
		if s.Index < len(list) {
			return s.Index
		}
		return -1
	}
	return slices.IndexFunc(list, func(item any) bool {
		fields, _ := item.(map[string]any)
		value, has := fields[s.Field]
		return has && fmt.Sprint(value) == s.Value
	})
}

// Get returns the value at the path.
func (p Path) Get(value any) (any, bool) {
	for _, s := range p {
		if s.InList {
			list, _ := value.([]any)
			at := s.find(list)
			if at < 0 {
				return nil, false
			}
			value = list[at]
			continue
		}
		fields, _ := value.(map[string]any)
		if value = fields[s.Key]; value == nil {
			return nil, false
		}
	}
	return value, true
}

// Set returns root with the value at the path, creating missing parents. A nil value removes the field or item.
// It changes root.
func (p Path) Set(root, value any) (any, error) {
	if len(p) == 0 {
		return value, nil
	}
	if _, present := p.Get(root); value == nil && !present {
		return root, nil
	}
	if p[0].InList {
		return p.setItem(root, value)
	}
	fields, isMap := root.(map[string]any)
	if root == nil {
		fields = map[string]any{}
	} else if !isMap {
		return nil, fmt.Errorf("the parent of %q is not an object", p[0].Key)
	}
	child, err := p[1:].Set(fields[p[0].Key], value)
	if err != nil {
		return nil, err
	}
	if fields[p[0].Key] = child; child == nil {
		delete(fields, p[0].Key)
	}
	return fields, nil
}

func (p Path) setItem(root, value any) (any, error) {
	s := p[0]
	list, isList := root.([]any)
	if root != nil && !isList {
		return nil, fmt.Errorf("what is indexed by [%d] is not a list", s.Index)
	}
	at := s.find(list)
	switch {
	case at >= 0:
	case s.Field != "":
		at, list = len(list), append(list, map[string]any{s.Field: s.Value})
	case s.Index == len(list):
		at, list = len(list), append(list, nil)
	default:
		return nil, fmt.Errorf("there is no item [%d] in a list of %d", s.Index, len(list))
	}
	child, err := p[1:].Set(list[at], value)
	if err != nil {
		return nil, err
	}
	if list[at] = child; child == nil {
		list = slices.Delete(list, at, at+1)
	}
	return list, nil
}

// Child spells the path of a map's key.
func Child(parent, key string) string {
	switch {
	case key == "", strings.ContainsAny(key, ".[]\" \t\n\f\r"), key == "*", strings.HasSuffix(key, `\`):
		return parent + `["` + escaper.Replace(key) + `"]`
	case parent == "":
		return key
	}
	return parent + "." + key
}

// Leaves calls visit with each scalar under value and its path, in a fixed order. An item of a list is named by the
// first of itemKeys that tells all the items apart, and else by its index.
func Leaves(path string, value any, itemKeys []string, visit func(path string, leaf any)) {
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			Leaves(Child(path, key), v[key], itemKeys, visit)
		}
	case []any:
		for i, name := range itemNames(v, itemKeys) {
			Leaves(path+"["+name+"]", v[i], itemKeys, visit)
		}
	case nil:
	default:
		visit(path, v)
	}
}

func itemNames(list []any, keys []string) []string {
	for _, key := range keys {
		var names []string
		for _, item := range list {
			fields, _ := item.(map[string]any)
			if text, _ := fields[key].(string); text != "" && !needsQuotes.MatchString(text) && !slices.Contains(names, key+"="+text) {
				names = append(names, key+"="+text)
			}
		}
		if len(names) == len(list) {
			return names
		}
	}
	names := make([]string, len(list))
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return names
}
