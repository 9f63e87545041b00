package js_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/dop251/goja"

	"github.com/callplan/callplan/internal/js"
)

// records gives a JSON list of n records, like a tool's answer.
func records(n int) []byte {
	rows := make([]string, n)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"id":%d,"name":"customer %d","region":"region-%d","total":%d.25,"open":%t,"tags":["a","b"]}`,
			i, i*7919%n, i%50, i*7919%1000, i%3 == 0)
	}
	return []byte("[" + strings.Join(rows, ",") + "]")
}

func BenchmarkJSON(b *testing.B) {
	for _, n := range []int{1, 100_000} {
		data, realm, vm := records(n), js.NewRealm(js.Limits{}, 0), goja.New()
		value, err := realm.DecodeJSON(data)
		if err != nil {
			b.Fatal(err)
		}
		if _, err := vm.RunString("var text = `" + string(data) + "`, value = JSON.parse(text)"); err != nil {
			b.Fatal(err)
		}
		measure := func(name string, run func(r *js.Realm) error) {
			b.Run(fmt.Sprint(n, "/", name), func(b *testing.B) {
				b.ReportAllocs()
				for r := js.NewRealm(js.Limits{Memory: 1 << 50, Operations: 1 << 50}, 0); b.Loop(); {
					if err := run(r); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		peer := func(script string) func(*js.Realm) error {
			program := goja.MustCompile("", script, false)
			return func(*js.Realm) error { _, err := vm.RunProgram(program); return err }
		}
		measure("decode", func(r *js.Realm) error { _, err := r.DecodeJSON(data); return err })
		measure("decode-goja", peer("JSON.parse(text)"))
		measure("encode", func(r *js.Realm) error { r.AppendJSON(nil, value, math.MaxInt); return nil })
		measure("encode-goja", peer("JSON.stringify(value)"))
		measure("snapshot", func(r *js.Realm) error { r.Snapshot(value, math.MaxInt); return nil })
	}
}
