export type FileKind = 'source' | 'test' | 'docs' | 'generated' | 'other';

const GENERATED =
  /(^|\/)(vendor|third[_-]?party|deps|dist|generated|__snapshots__)\/|[.-](min\.\w+|lock|lock\.\w+|map|snap|pb\.\w+|sum|svg)$/i;
const TEST =
  /(^|\/)(tests?|__tests?__|specs?|testing|testdata|fixtures?|__fixtures__|e2e|playgrounds?|examples?|samples?|bench(es|marks?)?)\/|[._-](test|spec)s?\.[^/]+$|(^|\/)test_[^/]+$/i;
const TEST_CLASS = /[a-z](Tests?|Spec)\.\w+$/;
const DOCS = /(^|\/)docs?\/|\.(mdx?|rst|txt|adoc)$|(^|\/)(readme|changelog|changes|license|authors)$/i;
const SOURCE =
  /\.([cm]?[jt]sx?|vue|svelte|astro|pyi?|pyx|rb|go|rs|java|kts?|scala|groovy|swift|mm?|[ch](pp|xx)?|cc|hh|cu|cs|fs|vb|php|pl|pm|lua|r|jl|dart|exs?|erl|hs|mli?|clj[sc]?|el|zig|nim|sol|sql|tf|(ba|z)?sh|ps1|s?css|less)$/i;

export function kindOf(path: string): FileKind {
  if (GENERATED.test(path)) return 'generated';
  if (TEST.test(path) || TEST_CLASS.test(path)) return 'test';
  if (DOCS.test(path)) return 'docs';
  return SOURCE.test(path) ? 'source' : 'other';
}
