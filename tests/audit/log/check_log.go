// Checks two checkpoints, an inclusion proof and a consistency proof with Go's own transparency-log packages.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

func must(what string, err error) {
	if err != nil {
		fmt.Println(what+":", err)
		os.Exit(1)
	}
}

func checkpoint(signed string, key note.Verifier) tlog.Tree {
	opened, err := note.Open([]byte(signed), note.VerifierList(key))
	must("checkpoint", err)
	lines := strings.Split(opened.Text, "\n")
	size, err := strconv.ParseInt(lines[1], 10, 64)
	must("checkpoint size", err)
	root, err := tlog.ParseHash(lines[2])
	must("checkpoint root", err)
	return tlog.Tree{N: size, Hash: root}
}

func main() {
	var stated struct {
		Key, Old, New, Canonical string
		Leaf                     int64
		Proof                    tlog.RecordProof
		Consistency              tlog.TreeProof
	}
	must("input", json.NewDecoder(os.Stdin).Decode(&stated))
	key, err := note.NewVerifier(stated.Key)
	must("key", err)
	older, newer := checkpoint(stated.Old, key), checkpoint(stated.New, key)
	leaf := tlog.RecordHash([]byte(stated.Canonical))
	must("inclusion", tlog.CheckRecord(stated.Proof, newer.N, newer.Hash, stated.Leaf, leaf))
	must("consistency", tlog.CheckTree(stated.Consistency, newer.N, newer.Hash, older.N, older.Hash))
	fmt.Println("accepted")
}
