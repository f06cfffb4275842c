package layout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

func parse(t *testing.T, files *token.FileSet, paths ...string) (parsed []*ast.File) {
	for _, path := range paths {
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		parsed = append(parsed, file)
	}
	return parsed
}

func TestNoConditionHidesAnUnrelatedStatement(t *testing.T) {
	files := token.NewFileSet()
	for _, p := range load(t, packages.Config{Mode: packages.NeedFiles}, "./...") {
		for _, file := range parse(t, files, p.GoFiles...) {
			for _, statement := range hidden(file) {
				t.Errorf("%s: the condition does not read this statement, so give it a line of its own", files.Position(statement.Pos()))
			}
		}
	}
}

func TestWhatCountsAsHidden(t *testing.T) {
	for code, want := range map[string]int{
		`if known = false; origin < app {}`:        1,
		`if delete(m, k); len(m) == 0 {}`:          1,
		`if a, b = 1, 2; a > 0 {}`:                 1,
		`switch x.seen = true; { case other: }`:    1,
		`if value, err = f(); err != nil {}`:       0,
		`if x.on = f(); !x.on {}`:                  0,
		`switch n := f(); { case n > 0: default:}`: 0,
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p; func f() {"+code+"}", 0)
		require.NoError(t, err)
		assert.Len(t, hidden(file), want, code)
	}
}

// hidden finds the statements before an if's or a switch's condition that the condition does not read.
func hidden(file *ast.File) (found []ast.Stmt) {
	for node := range ast.Preorder(file) {
		var first ast.Stmt
		var conditions []ast.Expr
		switch n := node.(type) {
		case *ast.IfStmt:
			first, conditions = n.Init, []ast.Expr{n.Cond}
		case *ast.SwitchStmt:
			first = n.Init
			if n.Tag != nil {
				conditions = append(conditions, n.Tag)
			}
			for _, clause := range n.Body.List {
				conditions = append(conditions, clause.(*ast.CaseClause).List...)
			}
		}
		if first != nil && !feeds(first, conditions) {
			found = append(found, first)
		}
	}
	return found
}

// feeds asks that each value is read. Of one call's several results, one will do.
func feeds(statement ast.Stmt, conditions []ast.Expr) bool {
	read := map[string]bool{}
	for _, condition := range conditions {
		for node := range ast.Preorder(condition) {
			if expression, ok := node.(ast.Expr); ok {
				read[types.ExprString(expression)] = true
			}
		}
	}
	assignment, ok := statement.(*ast.AssignStmt)
	if !ok {
		return false
	}
	if len(assignment.Rhs) == 1 {
		return slices.ContainsFunc(assignment.Lhs, func(target ast.Expr) bool { return read[types.ExprString(target)] })
	}
	return !slices.ContainsFunc(assignment.Lhs, func(target ast.Expr) bool { return !read[types.ExprString(target)] })
}
