package tool

import "encoding/json"

type checker struct{}

func newChecker(json.RawMessage) *checker { return &checker{} }

func (*checker) check(json.RawMessage, func(string) (string, bool)) Mismatches { return nil }
