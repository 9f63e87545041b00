// Package project holds the tests that are about the repository as a whole: its layout, the
// promises made to users, and the examples in its documents.
package project
