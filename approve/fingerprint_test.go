package approve

import "testing"

func TestIdentity(t *testing.T) {
	// The texts of one row are the same arguments, and no two rows are.
	rows := [][]string{
		{`{"a":1,"b":2}`, ` { "b" : 2, "a": 1 }`},
		{`{"a":2,"b":1}`},
		{`{"a":"1","b":2}`},
		{`{"a":[1,2],"b":{"c":"x\\","d":"\",{"}}`, `{"b":{"d":"\",{","c":"x\\"},"a":[1, 2]}`},
		{`{"a":[2,1],"b":{"c":"x\\","d":"\",{"}}`},
		{`{"a":"x y"}`}, {`{"a":"xy"}`}, {`{"a":"x,y"}`}, {`{"a":"y,x"}`},
		{`{"a":[[1],2]}`}, {`{"a":[1,[2]]}`}, {`{"a":[12]}`},
		{`{"a":{}}`}, {`{"a":[]}`}, {`{}`}, {`}]`},
	}
	seen := map[string]string{identity("other", []byte(`{}`)): "another tool"}
	for _, row := range rows {
		id := identity("t", []byte(row[0]))
		if other, taken := seen[id]; taken {
			t.Errorf("%s is taken for %s", row[0], other)
		}
		seen[id] = row[0]
		if last := row[len(row)-1]; identity("t", []byte(last)) != id {
			t.Errorf("%s differs from %s", last, row[0])
		}
	}
}
