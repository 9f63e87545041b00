package source

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dop251/goja/ast"

	"github.com/callplan/callplan/internal/compiler/lexer"
	"github.com/callplan/callplan/internal/limits"
	"github.com/callplan/callplan/internal/testkit/cases"
)

func nest(before, middle, after string, n int) string {
	return strings.Repeat(before, n) + middle + strings.Repeat(after, n)
}

// fill repeats a statement up to the size limit, after a first one that says which language it is.
func fill(first, statement string) string {
	return first + strings.Repeat(statement+";", (limits.ScriptCharacters-len(first))/(len(statement)+1))
}

const typed = "let t: T;"

// costly holds the shapes that are slow to parse: beyond each bound, and the worst within it.
var costly = map[string]struct {
	text    string
	refused bool
}{
	"parameters":          {nest("(a=", "1", ")=>1", 40), true},
	"typed parameters":    {nest("(a=", "1", "):T=>1", 40), true},
	"parameters, list":    {nest("(a=", "["+strings.Repeat("1,", 19000)+"]", ")=>1", maxParameterNesting), false},
	"recovery":            {nest("(a=", "1", " x=>1", 40) + strings.Repeat(")", 40), true},
	"recovery by keyword": {nest("(a=", "", ")", 40) + strings.Repeat(" if=>1", 40), true},
	"brackets":            {nest("[", "", "]", 19000), true},
	"templates":           {nest("`${", "1", "}`", 7000), true},
	"sum":                 {"1" + strings.Repeat("+1", 19000), true},
	"negation":            {strings.Repeat("!", 39000) + "1", true},
	"members":             {"a" + strings.Repeat(".a", 19000), true},
	"else":                {strings.Repeat("if(a);else ", 3500) + ";", true},
	"labels":              {strings.Repeat("a:", 19000) + ";", true},
	"labels, many":        {nest("a:{", strings.Repeat("a:;", 13000), "}", 15), true},
	"arrows":              {strings.Repeat("a=>", 13000) + "1", true},
	"typed arrows":        {typed + strings.Repeat("a=>", 1000) + "1", true},
	"typed arrows, many":  {fill(typed, strings.Repeat("a=>", maxArrowNesting)+"a"), false},
	"colons":              {typed + strings.Repeat("a?(b):c=>", 18) + "1", true},
	"colons, many":        {fill(typed, strings.Repeat("a?(b):c=>", maxAmbiguousColons)+"1"), false},
	"angles":              {typed + strings.Repeat("f<", 19000) + "1", true},
	"angles, many":        {fill(typed, strings.Repeat("f<", maxAngles)+"1"), false},
	"casts":               {typed + nest("<T>(", "1", ")", 40), false},
	"generic arrows":      {typed + nest("<T>(a=", "1", ")=>1", 40), true},
	"function types":      {"let t:" + nest("(a:", "T", ")=>T", 40), true},
	"bracketed types":     {"let t:" + nest("([", "T", "])", 22), false},
	"comparisons":         {typed + nest("a<(", "1", ")", 100), true},
	"functions":           {fill(typed, nest("{function a(a){", "", "}}", 22)), false},
}

func TestCostlyShapesAreParsedOrRefusedByRule(t *testing.T) {
	for name, c := range costly {
		_, problems := Parse(c.text, 0)
		if (problems != nil) != c.refused || strings.Contains(problems.Error(), "takes too long") {
			t.Errorf("%s: %.200v", name, problems)
		}
	}
}

// The guards are tested, and not the speed of the machine.
func init() { parseTimeout = time.Minute }

func TestAParserThatStallsIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stall := make(chan int)
		defer close(stall)
		if _, f := withTimeout(func() int { return <-stall }); f == nil || f.Code != lexer.CodeTooDeep {
			t.Errorf("got %v", f)
		}
	})
}

// In each, every level doubles the work of goja. The first two have brackets that do not pair up.
func TestBrokenScriptsThatStallGojaGetTheirSyntaxError(t *testing.T) {
	defer func(usual time.Duration) { parseTimeout = usual }(parseTimeout)
	for _, text := range []string{
		strings.Repeat("( ( ) ", 36) + "class => new await => a",
		strings.Repeat("( ( ) ", 36) + "{ => async ` => function",
		nest("[ () ", "a: () => ", "{} ]if ", 40),
		nest("( (a) ", "async function => ", ")", 40),
	} {
		if !parseWithGoja([]byte(opening+text+closing), time.Millisecond).stalled {
			t.Errorf("goja parsed %.30q in time", text)
		}
		parseTimeout = 800 * time.Millisecond
		if _, problems := Parse(text, 0); len(problems) != 1 || problems[0].Code != lexer.CodeSyntax {
			t.Errorf("%.30q: %v", text, problems)
		}
	}
}

func BenchmarkCostly(b *testing.B) {
	for name, c := range costly {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = Parse(c.text, 0)
			}
		})
	}
}

// BenchmarkEverydayScripts gives the time for one script, beside that of goja's parser alone.
func BenchmarkEverydayScripts(b *testing.B) {
	all := cases.Load(b, "everyday")
	b.Run("Parse", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			_, _ = Parse(all[i%len(all)].Script, 0)
		}
	})
	b.Run("goja", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			parseWithGoja([]byte(opening+all[i%len(all)].Script+closing), parseTimeout)
		}
	})
}

func FuzzParse(f *testing.F) {
	for text := range shapes {
		f.Add(text)
	}
	for _, c := range refusals {
		f.Add(c.text[:min(len(c.text), 200)])
	}
	for _, text := range corners(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		script, problems := Parse(text, 0)
		for _, p := range problems {
			if p.Line < 1 || p.Column < 1 || p.Hint == "" || strings.Contains(p.Message, "takes too long") {
				t.Fatal(p)
			}
		}
		if script == nil {
			if len(problems) == 0 {
				t.Fatal("no script and no problem")
			}
			return
		}
		walkAll(&walker{visit: func(n any) bool {
			if line, column := script.Position(n.(ast.Node).Idx0()); line < 1 || column < 1 {
				t.Fatalf("%T is at %d:%d", n, line, column)
			}
			return true
		}}, script.Body)
		functions := Functions(text)
		for i := range functions {
			if f := &functions[i]; f.From.Line < 1 || len(functions.CallLines(f)) == 0 {
				t.Fatal(f)
			}
		}
	})
}

func FuzzSkippedTokensWouldNotMatter(f *testing.F) {
	for text := range shapes {
		f.Add(text)
	}
	for _, c := range refusals {
		f.Add(c.text[:min(len(c.text), 200)])
	}
	for _, text := range append(corners(f), "/[", "f<T>\n(x)", "f<T> /**/ (x)", "/a//* */\nb", "/a/<!--\ng", nest("(a=", "1", ")=>1", 4), nest("[", "", "]", 151)) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !(&tree{text: []byte(opening + text + closing)}).parseUnguarded(text) {
			return
		}
		tokens, fault := new(lexer.Scanner).Scan(text)
		if fault == nil {
			fault = guardJavaScript(tokens)
			// The guard takes (a = …) for parameters even with no arrow after it, where goja has nothing to read again.
			if fault != nil && fault.Code == lexer.CodeTooDeep && strings.Count(text, ")=>") <= maxParameterNesting {
				fault = nil
			}
		}
		if fault != nil || hasTypeArguments(tokens) || tokens.CommentAfterRegExp {
			t.Errorf("the tokens of %q matter: %v", text, fault)
		}
	})
}
