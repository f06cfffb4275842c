package export

const style = `
:root { color-scheme: light dark; --page: #fff; --ink: #1f2328; --faint: #626b75; --line: #d8dde3; --well: #f5f6f8; --own: #e9f1fd;
  --link: #0b5fcc; --good: #17752f; --bad: #c4202c; --wary: #8a5d00; --added: #dcf7e3; --removed: #ffe6e6 }
@media (prefers-color-scheme: dark) {
  :root { --page: #14171b; --ink: #e2e6ea; --faint: #98a1ab; --line: #333a42; --well: #1d2127; --own: #1b2a40;
    --link: #78b2ff; --good: #5cc876; --bad: #ff8585; --wary: #e0b040; --added: #16321f; --removed: #3d1d20 }
}
body { max-width: 52rem; margin: 0 auto; padding: 1.5rem 1rem 4rem; background: var(--page); color: var(--ink);
  font: 15px/1.55 system-ui, sans-serif; overflow-wrap: anywhere }
header { border-bottom: 1px solid var(--line); padding-bottom: 1rem }
header ul { list-style: none; margin: 0; padding: 0; color: var(--faint); font-size: 13px }
h1 { margin: 0 0 .4rem; font-size: 1.6rem }
h3, h4, h5, h6 { margin: 1em 0 .3em; font-size: 1em }
h3 { font-size: 1.25em }
h4 { font-size: 1.1em }
p, ul, ol, pre, table, blockquote { margin: .5em 0 }
li > p { margin: 0 }
a { color: var(--link) }
img { display: block; max-width: 100%; margin: .5em 0; border-radius: 6px }
hr { border: 0; border-top: 1px solid var(--line) }
blockquote { padding-left: .9em; border-left: 3px solid var(--line) }
table { display: block; overflow-x: auto; border-collapse: collapse; overflow-wrap: normal }
th, td { padding: .25em .7em; border: 1px solid var(--line) }
.left { text-align: left }
.center { text-align: center }
.right { text-align: right }
code { padding: .1em .3em; border-radius: 4px; background: var(--well); font: 13px/1.45 ui-monospace, monospace }
pre { padding: .6em .8em; border-radius: 6px; background: var(--well); white-space: pre-wrap }
pre code { display: block; padding: 0 }
pre span { display: block }
.added { background: var(--added) }
.removed { background: var(--removed) }
.gap, small, .notice, .thought, .state { color: var(--faint) }
.typed { white-space: pre-wrap }
section { margin: 1rem 0 }
details { margin: .4rem 0; padding: .3rem .7rem; border: 1px solid var(--line); border-radius: 8px; font-size: 14px }
h2, summary { display: flex; flex-wrap: wrap; gap: 0 .6em; align-items: baseline; margin: 0; font-size: 13px; font-weight: 400 }
summary { cursor: pointer }
summary::before { content: "▸"; color: var(--faint) }
[open] > summary::before { content: "▾" }
small { margin-left: auto; font-size: 11px }
.person, .agent { margin-top: 2rem; padding: .6rem .9rem .3rem; border-radius: 10px; background: var(--own) }
.agent { background: none; border: 1px solid var(--link) }
.notice { font-size: 13px }
.nested { margin-left: 2rem }
.warning h2 b, [data-state=pending], [data-state=cancelled] { color: var(--wary) }
.failure, [data-state=failed], [data-state=rejected] { color: var(--bad) }
[data-state=completed], [data-state=allowed], [data-state=answered] { color: var(--good) }
`
