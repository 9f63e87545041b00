package jsontree

import "iter"

// Parts yields the key and the text of each member of an object, or the text of each element of a list
// with an empty key. It builds no tree, so it suits a large text. That must be valid JSON.
func Parts(text string) iter.Seq2[string, string] {
	return func(yield func(key, part string) bool) {
		i := skipSpace(text, 0)
		if i == len(text) || text[i] != '{' && text[i] != '[' {
			return
		}
		r, object := reader{text: text}, text[i] == '{'
		for i++; i >= 0; i = skipByte(text, i, ',') {
			key, start := "", skipSpace(text, i)
			if object {
				end := skipString(text, start)
				if end < 0 {
					return
				}
				key, start = unquote(text[start:end]), skipSpace(text, max(skipByte(text, end, ':'), end))
			}
			if i = r.value(start, maxReadDepth); i < 0 || !yield(key, text[start:i]) {
				return
			}
		}
	}
}

// IsEmpty reports whether a value's text is null, false, 0, or a string, a list or an object with nothing in it.
func IsEmpty(text string) bool {
	if len(text) > 1 && (text[0] == '[' || text[0] == '{') {
		return skipSpace(text, 1) == len(text)-1
	}
	return text == "null" || text == "false" || text == "0" || text == `""`
}
