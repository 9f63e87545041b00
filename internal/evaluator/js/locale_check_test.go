package js

import (
	"strings"
	"testing"
)

func TestCheckLocaleCall(t *testing.T) {
	type options = map[string]Value
	for _, c := range []struct {
		name    string
		locale  Value
		options options
		want    string
	}{
		{"toLocaleString", Undefined, nil, ""},
		{"toLocaleString", "en-gb", options{"style": "currency", "currency": Unknown, "currencyDisplay": "name"}, ""},
		{"toLocaleString", "en", options{"hour": "numeric", "minute": Unknown, "second": "numeric"}, ""},
		{"DateTimeFormat", Unknown, options{"fractionalSecondDigits": 3.0, "...": Unknown}, ""},
		// Node throws these, and a script may catch them.
		{"NumberFormat", "en_US", nil, ""},
		{"toLocaleDateString", "en", options{"month": "full"}, ""},
		{"padStart", "ko", nil, ""},

		{"toLocaleDateString", "en-KE", nil, "en-GB, en-HK"},
		{"toLocaleUpperCase", "az", nil, `locale "az"`},
		{"localeCompare", "ja", options{"usage": "search"}, "may order differently"},
		{"toLocaleString", Unknown, options{"era": "short"}, "era"},
		{"toLocaleString", "en", options{"roundingIncrement": 5.0}, "roundingIncrement"},
		{"DateTimeFormat", "de", options{"timeZoneName": "shortGeneric"}, "shortOffset"},
		{"NumberFormat", "en", options{"style": "unit", "unit": "byte-per-year"}, "byte-per-year"},
	} {
		err := CheckLocaleCall(c.name, c.locale, c.options)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s(%v, %v) gave %v, want %q", c.name, c.locale, c.options, err, c.want)
		}
	}
}
