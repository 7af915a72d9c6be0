- id: spvasm-fmt
  name: spvasm-opt fmt
  description: Checks that SPIR-V assembly is in the canonical layout.
  entry: spvasm-opt fmt --check
  language: rust
  files: \.spvasm$
