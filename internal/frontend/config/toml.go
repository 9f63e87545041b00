package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/callplan/callplan/internal/text/jsontree"
)

// isTOML goes by the name, or by the table that Codex keeps its servers in.
func isTOML(path, text string) bool {
	start := strings.TrimSpace(text)
	return start != "" && start[0] != '{' && (strings.EqualFold(filepath.Ext(path), ".toml") || strings.Contains("\n"+start, "\n[mcp_servers"))
}

// parseAny reads JSON, or TOML as the JSON that has the same values.
func parseAny(path, text string) (*document, error) {
	if !isTOML(path, text) {
		return parseDocument(path, text)
	}
	if strings.Count(text, "[")+strings.Count(text, "{") > mostDepth {
		return nil, fmt.Errorf("%s: the config has too many tables and lists", path)
	}
	var table map[string]any
	meta, err := toml.Decode(text, &table)
	if fault, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, fmt.Errorf("%s:%d:%d: the config is not TOML: %s", path, fault.Position.Line, fault.Position.Col, fault.Message)
	} else if err != nil {
		return nil, fmt.Errorf("%s: the config is not TOML: %w", path, err)
	}
	order := map[string]int{}
	for i, key := range slices.Backward(meta.Keys()) {
		for n := range key {
			order[key[:n+1].String()] = i
		}
	}
	doc, err := parseDocument(path, tableAsJSON(table, nil, order))
	if err == nil {
		doc.index = nil // its positions are not the file's
	}
	return doc, err
}

// tableAsJSON writes a table with its keys in the order of the file.
func tableAsJSON(table map[string]any, path toml.Key, order map[string]int) string {
	pathOf := func(key string) toml.Key { return append(slices.Clip(path), key) }
	var members []string
	for _, key := range slices.SortedFunc(maps.Keys(table), func(a, b string) int { return order[pathOf(a).String()] - order[pathOf(b).String()] }) {
		text := "null" // for inf and nan
		if inner, ok := table[key].(map[string]any); ok {
			text = tableAsJSON(inner, pathOf(key), order)
		} else if encoded, err := encode(table[key]); err == nil && json.Valid([]byte(encoded)) {
			text = encoded
		}
		members = append(members, jsontree.Literal(key)+": "+text)
	}
	return "{" + strings.Join(members, ", ") + "}"
}
