package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/callplan/callplan"
	"github.com/callplan/callplan/internal/compiler/lexer"
	"github.com/callplan/callplan/internal/engine/notice"
	"github.com/callplan/callplan/internal/evaluator/graph"
	"github.com/callplan/callplan/internal/evaluator/tree"
	"github.com/callplan/callplan/internal/frontend/config"
	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/jsontree"
	"github.com/callplan/callplan/plan"
	"github.com/callplan/callplan/state"
)

// defaultScriptFolder is not "scripts", which a project may already have for others.
const defaultScriptFolder = "callplan-scripts"

type saveFlags struct {
	description, schema string
	force               bool
}

func (a *app) saveCommand() *cobra.Command {
	var f saveFlags
	cmd := &cobra.Command{
		Use:   "save RUN NAME",
		Short: "Keep a script that worked, as a tool",
		Long: `Write a finished run's script to the config's scripts folder, where it becomes the tool scripts.NAME.
Its arguments are its input, with a schema made from the input that the run had. Each session variable
that it read becomes an argument too. Its calls meet the gate one by one, as before.`,
		Example: `  callplan save RUN tidy_inbox --config mcp.json
  callplan save RUN tidy_inbox --description "Archive the mail in a folder" --force`,
		Args:              takes(2, 2),
		ValidArgsFunction: a.completeRun,
		RunE: func(cmd *cobra.Command, args []string) error {
			name := strings.TrimPrefix(args[1], config.ScriptPrefix)
			if !config.IsScriptName(name) {
				return usageError(cmd, `NAME takes up to 64 letters, digits, "_" and "-", and starts with a letter`)
			}
			return a.with(cmd.Context(), setup{}, func(w *workspace) error { return a.save(cmd.Context(), w, args[0], name, f) })
		},
	}
	cmd.Flags().StringVar(&f.description, "description", "", "tell the model what the tool does, in `TEXT` (default the run's title)")
	cmd.Flags().StringVar(&f.schema, "schema", "", "the schema of its input, as `JSON` or @FILE")
	cmd.Flags().BoolVar(&f.force, "force", false, "replace a saved script of that name")
	return cmd
}

func (a *app) save(ctx context.Context, w *workspace, run, name string, f saveFlags) error {
	record, err := w.engine.Export(ctx, run)
	switch {
	case err != nil:
		return err
	case w.config.Path == "":
		return refusal(codeConfig, "no config is named, so there is nowhere to save it; give --config or CALLPLAN_CONFIG")
	case record.Status != state.Done:
		return refusal(codeOther, "run %s is %s; only a script that worked can be saved", run, record.Status)
	case record.Script == "" || record.Undoes != "":
		return refusal(codeOther, "run %s has no script of its own", run)
	}
	script, variables := scriptOf(record)
	script.Description = cmp.Or(f.description, script.Description, strings.NewReplacer("_", " ", "-", " ").Replace(name))
	if f.schema != "" {
		if script.InputSchema, err = a.readJSON(ctx, "--schema", f.schema); err != nil {
			return err
		}
	}
	text := config.ScriptFile(script)
	if script, err = config.ParseScript(name, string(text)); err != nil {
		return refusal(codeInput, "%v", err)
	}
	if err := w.checkScript(ctx, script); err != nil {
		return err
	}
	path, err := writeScript(w.config, name, text, f.force)
	if err != nil {
		return err
	}
	if a.json {
		a.reply(callplan.Done, struct {
			Status      callplan.Status `json:"status"`
			Tool        string          `json:"tool"`
			File        string          `json:"file"`
			Variables   []string        `json:"variables"`
			InputSchema json.RawMessage `json:"inputSchema"`
		}{callplan.Done, script.Name, path, variables, script.InputSchema})
		return nil
	}
	a.out.Say("Saved as %s\n  %s", path, w.engine.Tools().Signature(script.Name))
	if len(variables) > 0 {
		a.out.Say("It needs these session variables, which it now takes as arguments: %s", strings.Join(variables, ", "))
		a.out.Say("Arguments are JSON. If one of those was a Map, a Set or a Date, make it again in the script.")
	}
	return nil
}

// scriptOf gives a run's script as one that needs no session, and the variables that became arguments.
func scriptOf(record *state.Record) (script config.Script, variables []string) {
	properties, required := map[string]json.RawMessage{}, []string{}
	for _, field := range inputFields(record) {
		properties[field] = json.RawMessage("{}") // it did without this one
	}
	input := jsontree.Read(record.Input)
	for _, key := range input.Keys() {
		properties[key], required = schemaOf(input.Member(key)), append(required, key)
	}
	own, helpers := record.SplitScript()
	script.Description, script.Source, variables = record.Title, helpers+lexer.Unwrap(own), []string{}
	for _, stored := range slices.Sorted(maps.Keys(record.Variables)) {
		name := tree.ScriptName(stored)
		properties[name], _ = json.Marshal(map[string]string{"description": "Once the session variable " + name + "."})
		variables, required = append(variables, name), append(required, name)
	}
	if len(variables) > 0 {
		script.Source = "let { " + strings.Join(variables, ", ") + " } = input;\n" + script.Source
	}
	script.InputSchema, _ = json.Marshal(struct { // each part is JSON already
		Type       string                     `json:"type"`
		Properties map[string]json.RawMessage `json:"properties"`
		Required   []string                   `json:"required,omitempty"`
	}{"object", properties, lists.Union(required)})
	return script, variables
}

// inputFields lists what a run's plan reads of its input. Its tools need not be mounted.
func inputFields(record *state.Record) []string {
	decoded, err := plan.Decode(record.Plan)
	if err != nil {
		return nil
	}
	valid, err := plan.Validate(decoded, plan.Environment{Variables: slices.Collect(maps.Keys(record.Variables)), Unchecked: func(string) bool { return true }})
	if err != nil {
		return nil
	}
	return graph.Of(valid).InputFields()
}

// schemaOf gives a value's type, and that of a list's items if they share one. It keeps no value.
func schemaOf(v *jsontree.Value) json.RawMessage {
	kind := map[byte]string{'"': "string", '{': "object", '[': "array", 't': "boolean", 'f': "boolean", 'n': "null"}[v.Text[0]]
	if kind == "null" {
		return json.RawMessage("{}")
	}
	schema := `{"type":"` + cmp.Or(kind, "number") + `"`
	items := slices.Compact(lists.Map(v.Items(), func(item *jsontree.Value) string { return string(schemaOf(item)) }))
	if kind == "array" && len(items) == 1 {
		schema += `,"items":` + items[0]
	}
	return json.RawMessage(schema + "}")
}

// checkScript mounts a script as the config will, so that one which cannot be used is never written.
func (w *workspace) checkScript(ctx context.Context, script config.Script) error {
	if err := w.mountFor(ctx, script.Source, nil); err != nil {
		return err
	}
	settings := w.settingsOf(w.config)
	settings.Scripts = append(slices.DeleteFunc(slices.Clone(settings.Scripts), func(s config.Script) bool { return s.Name == script.Name }), script)
	if err := w.engine.Reconfigure(settings); err != nil {
		return err
	}
	for _, warning := range w.engine.Warnings() {
		if strings.HasPrefix(warning, notice.Unmounted(script.Name)) {
			return refusal(codeOther, "it would not work as a tool, and was not saved: %s", warning)
		}
	}
	return nil
}

// writeScript gives the config a scripts folder if it has none, and writes the file there.
func writeScript(c *config.Config, name string, text []byte, replace bool) (string, error) {
	folder := c.ScriptFolder
	if folder == "" {
		folder = filepath.Join(filepath.Dir(c.Path), defaultScriptFolder)
		edit, err := config.NewEdit(c.Path)
		if err == nil {
			err = edit.Set(defaultScriptFolder, "scripts")
		}
		if err == nil {
			err = edit.Save()
		}
		if err != nil {
			return "", refusal(codeConfig, `the config has no "scripts" folder, and could not be given one; add the key yourself: %v`, err)
		}
	}
	path := filepath.Join(folder, name+".js")
	if _, err := os.Stat(filepath.Join(folder, name+".ts")); err == nil {
		return "", refusal(codeFile, "%s has %s.ts; choose another name", folder, name)
	}
	if _, err := os.Stat(path); !replace && !errors.Is(err, fs.ErrNotExist) {
		return "", refusal(codeFile, "%s exists; choose another name, or replace it with --force", path)
	}
	if err := cmp.Or(os.MkdirAll(folder, 0o700), os.WriteFile(path, text, 0o600)); err != nil {
		return "", refusal(codeFile, "%v", err)
	}
	return path, nil
}
