package jsontree

import (
	"strconv"
	"strings"
)

// A Step is one link of a path that is written as in JavaScript, such as to[0]["first name"].last.
type Step struct {
	// Text is the link as the path has it, with its dot or its brackets.
	Text string
	// Key is the name of a member, or the digits of an index.
	Key     string
	IsIndex bool
}

// Steps splits a path into its links.
func Steps(path string) (steps []Step) {
	for path != "" {
		step := firstStep(path)
		steps, path = append(steps, step), path[len(step.Text):]
	}
	return steps
}

func firstStep(path string) Step {
	if !strings.HasPrefix(path, "[") {
		end := len(path)
		if i := strings.IndexAny(path[1:], ".["); i >= 0 {
			end = i + 1
		}
		return Step{Text: path[:end], Key: strings.TrimPrefix(path[:end], ".")}
	}
	end := 1
	for quoted := false; end < len(path) && (quoted || path[end] != ']'); end++ {
		switch path[end] {
		case '\\':
			end++
		case '"':
			quoted = !quoted
		}
	}
	inside, text := path[1:min(end, len(path))], path[:min(end+1, len(path))]
	if strings.HasPrefix(inside, `"`) {
		return Step{Text: text, Key: Read([]byte(inside)).Str()}
	}
	return Step{Text: text, Key: inside, IsIndex: true}
}

// LastStep gives the link in which a path ends. It is zero for an empty path.
func LastStep(path string) Step {
	if steps := Steps(path); steps != nil {
		return steps[len(steps)-1]
	}
	return Step{}
}

// Along gives the value that a path leads to from v, or nil.
func (v *Value) Along(path string) *Value {
	for _, step := range Steps(path) {
		v = v.child(step.Key)
	}
	return v
}

// child gives the element of a list or the member of an object that key names, or nil.
func (v *Value) child(key string) *Value {
	if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(v.Items()) {
		return v.Children[i]
	}
	return v.Member(key)
}
