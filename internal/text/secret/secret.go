// Package secret hides the arguments that a tool marks secret.
//
// A path is an argument's name, or names joined by dots for a part of one. It passes through lists.
package secret

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/callplan/callplan/internal/text/jsontree"
)

// Mask is the text that is shown in place of a secret.
const Mask = "[secret]"

// Answer stands among the paths of a call whose whole answer is secret too.
const Answer = "(answer)"

// Join gives several calls' arguments as one list, in which [Scrub] finds the secrets of each. Any may be nil.
func Join(args ...[]byte) []byte {
	args = slices.DeleteFunc(args, func(one []byte) bool { return len(one) == 0 })
	return slices.Concat([]byte("["), bytes.Join(args, []byte(",")), []byte("]"))
}

// Quoting names the arguments that quote a secret of another call's.
func Quoting(args, other []byte, paths []string) (names []string) {
	scrub := scrubber(other, paths)
	for _, member := range jsontree.Read(args).Members() {
		if text := string(member.Compact(false)); scrub.Replace(text) != text {
			names = append(names, member.Key)
		}
	}
	return names
}

// find gives the values at the paths, in the order of the document.
func find(v *jsontree.Value, paths []string) (found []*jsontree.Value) {
	for _, item := range v.Items() {
		found = append(found, find(item, paths)...)
	}
	for _, member := range v.Members() {
		var deeper []string
		for _, path := range paths {
			if rest, ok := strings.CutPrefix(path, member.Key+"."); ok {
				deeper = append(deeper, rest)
			}
		}
		if slices.Contains(paths, member.Key) {
			found = append(found, member)
		} else if len(deeper) > 0 {
			found = append(found, find(member, deeper)...)
		}
	}
	return found
}

// Hide gives the arguments with [Mask] for each secret.
func Hide(args []byte, paths []string) []byte {
	if len(paths) == 0 {
		return args
	}
	tree := jsontree.Read(args)
	for _, v := range find(tree, paths) {
		*v = jsontree.Value{Key: v.Key, Text: `"` + Mask + `"`, Unquoted: Mask}
	}
	return tree.Compact(false)
}

// Restore undoes [Hide] in arguments that a person has edited. It reports false if a [Mask] is left
// whose value is not clear: in a list, only an item that is otherwise unchanged gets its secrets back.
func Restore(edited, original []byte, paths []string) ([]byte, bool) {
	if len(paths) == 0 || !strings.Contains(string(edited), Mask) {
		return edited, true
	}
	tree := jsontree.Read(edited)
	restore(tree, jsontree.Read(Hide(original, paths)), jsontree.Read(original))
	return tree.Compact(false), !slices.ContainsFunc(find(tree, paths), isMask)
}

func isMask(v *jsontree.Value) bool { return v.Str() == Mask }

func restore(edited, shown, original *jsontree.Value) {
	if isMask(edited) && isMask(shown) {
		*edited = *original
		return
	}
	for _, member := range edited.Members() {
		restore(member, shown.Member(member.Key), original.Member(member.Key))
	}
	items, was := edited.Items(), shown.Items()
	for i := range items {
		if len(items) == len(was) && slices.Equal(items[i].Compact(true), was[i].Compact(true)) {
			restore(items[i], was[i], original.Items()[i])
		}
	}
}

// shortest is the length below which a secret is not looked for in text, where it would match by chance.
const shortest = 3

// Scrub gives text with [Mask] wherever it quotes a secret of the arguments, plainly or as JSON.
func Scrub(text string, args []byte, paths []string) string {
	if len(paths) == 0 || text == "" {
		return text
	}
	return scrubber(args, paths).Replace(text)
}

// ScrubJSON is [Scrub] for a value, which stays JSON.
func ScrubJSON(value, args []byte, paths []string) []byte {
	if len(paths) == 0 || len(value) == 0 {
		return value
	}
	scrub := scrubber(args, paths)
	tree := jsontree.Read(value)
	if tree == nil {
		return nil
	}
	for v := range tree.All() {
		v.Key = scrub.Replace(v.Key)
	}
	return []byte(tree.Rewrite(func(leaf *jsontree.Value) string {
		text := cmp.Or(leaf.Unquoted, leaf.Text)
		if clean := scrub.Replace(text); clean != text {
			return jsontree.Literal(clean)
		}
		return leaf.Text
	}))
}

func scrubber(args []byte, paths []string) *strings.Replacer {
	var spellings []string
	for _, v := range find(jsontree.Read(args), paths) {
		for leaf := range v.All() {
			switch leaf.Kind() {
			case jsontree.String:
				quoted, literal := jsontree.Quote(leaf.Unquoted), jsontree.Literal(leaf.Unquoted)
				spellings = append(spellings, leaf.Unquoted, quoted[1:len(quoted)-1], literal[1:len(literal)-1])
			case jsontree.Number:
				spellings = append(spellings, leaf.Text)
			}
		}
	}
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Compare(len(b), len(a)) }) // one may start with another
	var pairs []string
	for _, spelling := range spellings {
		if len(spelling) >= shortest {
			pairs = append(pairs, spelling, Mask)
		}
	}
	return strings.NewReplacer(pairs...)
}
