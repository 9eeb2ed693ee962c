package fault

import (
	"slices"
	"testing"
)

func TestWrongValuesKeepTheirForm(t *testing.T) {
	for right, want := range map[string][]string{
		`"10Gi"`: {`"11Gi"`}, `"v1.29.9"`: {`"v1.29.1"`}, `"9f2cdeff"`: {`"9f2cdefa"`}, `"beta"`: {`"betb"`}, `"é"`: {`"éx"`},
		"3": {"4", "2"}, "0": {"1"}, "true": {"false"}, "": {`"d3Jvbmch"`}, "null": nil, "{}": nil,
	} {
		if got := wrongValues(right); !slices.Equal(got, want) {
			t.Errorf("%s gives %v, not %v", right, got, want)
		}
	}
}
