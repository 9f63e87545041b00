package jsontree

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"net/netip"
	"testing"
	"time"
)

type inner struct {
	Count uint32 `json:"count,omitempty"`
}

type sample struct {
	Name    string `json:"name"`
	Untold  string
	Skipped string `json:"-"`
	hidden  string
	inner
	Flag    bool              `json:"flag,omitempty"`
	Number  int               `json:"number,omitempty"`
	Pause   time.Duration     `json:"pause,omitempty"`
	Seed    uint64            `json:"seed,string"`
	Share   float64           `json:"share,omitempty"`
	At      time.Time         `json:"at,omitzero"`
	Raw     json.RawMessage   `json:"raw"`
	Bytes   []byte            `json:"bytes,omitempty"`
	Address netip.Addr        `json:"address,omitzero"`
	Labels  map[string]string `json:"labels,omitempty"`
	Words   []string          `json:"words"`
	Parts   []sample          `json:"parts,omitzero"`
	Await   *bool             `json:"await,omitempty"`
	Next    *sample           `json:"next"`
	Nested  inner             `json:"nested,omitempty"`
}

func TestAppendAgreesWithEncodingJSON(t *testing.T) {
	full := sample{
		Name: "<a>\n\"é\"\u2028\xff", Untold: "/\\\x7f", Skipped: "x", hidden: "x", inner: inner{1}, Flag: true, Number: -2, Pause: time.Second,
		Seed: math.MaxUint64, Share: 0.5, At: time.Unix(1e9, 123000).UTC(), Raw: []byte(`{"b":"<"}`), Bytes: []byte{1},
		Address: netip.IPv6Loopback(), Labels: map[string]string{"b": "", "a": "&"}, Words: []string{"", "\t"}, Await: new(false), Nested: inner{2},
	}
	for _, value := range []sample{
		{}, full, {Share: 120}, {Share: 1e21}, {Labels: map[string]string{}, Words: []string{}, Parts: []sample{}, Bytes: []byte{}},
		{Parts: []sample{full, {Parts: []sample{full}}}, Next: &full},
	} {
		want, _ := Encode(value)
		if got, err := new(Appender[sample]).Append([]byte("before"), &value); err != nil || string(got) != "before"+string(want) {
			t.Errorf("got %s, %v\nwant before%s", got, err, want)
		}
	}
	for _, value := range []sample{{Share: math.NaN()}, {Parts: []sample{{At: time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)}}}} {
		if got, err := new(Appender[sample]).Append(nil, &value); err == nil {
			t.Errorf("got %s, want an error", got)
		}
	}
}

func FuzzLiteral(f *testing.F) {
	for _, seed := range []string{"", "plain/<>", "a\"b\\c\n\t\r\b\f", "\n\x00\x7f", "\"é\n", "\\u0041", "\u2028\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, _ := Encode(text)
		var back string
		_ = json.Unmarshal(want, &back)
		if got := Literal(text); got != string(want) || unquote(got) != back {
			t.Fatalf("%q became %s and then %q, want %s", text, got, unquote(got), want)
		}
	})
}

func TestPlainPrefixStopsAtEachByteThatNeedsAnEscape(t *testing.T) {
	for b := range 256 {
		for at := range 18 {
			text := []byte("plain!#[]\x7f\x80\xa2\xdc\xff  text")
			text[at] = byte(b)
			want := len(text)
			if b < ' ' || b == '"' || b == '\\' {
				want = at
			}
			if got := PlainPrefix(string(text)); got != want {
				t.Fatalf("%q gave %d, want %d", text, got, want)
			}
		}
	}
}

func TestAppendSpellsTimesAsEncodingJSONDoes(t *testing.T) {
	chance := rand.New(rand.NewPCG(1, 2))
	for i := range 20_000 {
		unit := int64(math.Pow10(i % 10))
		value := sample{At: time.Unix(chance.Int64N(255e9)-2e9, chance.Int64N(1e9)/unit*unit).In([]*time.Location{time.UTC, time.UTC, time.FixedZone("", 3600)}[i%3])}
		want, _ := Encode(value)
		if got, _ := samples.Append(nil, &value); string(got) != string(want) {
			t.Fatalf("got %s\nwant %s", got, want)
		}
	}
}

var samples Appender[sample]
