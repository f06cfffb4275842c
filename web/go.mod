// This file keeps node_modules out of the parent's ./... and out of its module zip.
module github.com/acpmux-actors/acpmux-actors/web
