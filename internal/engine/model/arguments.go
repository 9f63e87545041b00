package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/callplan/callplan/internal/text/jsontree"
)

// DecodeArguments reads a call's arguments into a struct, and words a fault for the model. It takes
// a list, a number or a boolean that comes as a string of JSON, as some clients send them.
func DecodeArguments(raw json.RawMessage, into any) error {
	if len(bytes.TrimSpace(raw)) == 0 {
		return nil
	}
	err := jsontree.DecodeStrictly(unquote(raw, reflect.TypeOf(into).Elem()), into)
	if err == nil {
		return nil
	}
	fault := strings.TrimPrefix(err.Error(), "json: ")
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		fault = fmt.Sprintf("%q has the wrong type", cmp.Or(wrong.Field, "arguments"))
	}
	var known []string
	for field := range reflect.TypeOf(into).Elem().Fields() {
		known = append(known, field.Tag.Get("json"))
	}
	return fmt.Errorf("the arguments cannot be used: %s; send a JSON object with the keys %s", fault, strings.Join(known, ", "))
}

// unquote replaces each string that holds JSON, where the struct wants something other than a string.
// An empty one counts as left out.
func unquote(raw json.RawMessage, arguments reflect.Type) json.RawMessage {
	var members map[string]json.RawMessage
	if json.Unmarshal(raw, &members) != nil {
		return raw
	}
	for field := range arguments.Fields() {
		key := field.Tag.Get("json")
		var text string
		if field.Type.Kind() == reflect.String || json.Unmarshal(members[key], &text) != nil {
			continue
		}
		if strings.TrimSpace(text) == "" {
			delete(members, key)
		} else if json.Valid([]byte(text)) {
			members[key] = json.RawMessage(text)
		}
	}
	unquoted, _ := json.Marshal(members) // each member is valid JSON
	return unquoted
}
