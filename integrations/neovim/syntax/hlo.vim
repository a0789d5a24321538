if exists('b:current_syntax')
  finish
endif
let b:current_syntax = 'hlo'

syntax keyword hloKeyword HloModule ENTRY ROOT FileNames FunctionNames FileLocations StackFrames
syntax match hloNumber '\<-\=\d\+\%(\.\d*\)\=\%([eE][-+]\=\d\+\)\='
syntax match hloOpcode '\<\l[a-z0-9-]\+\ze('
syntax match hloType '\<\%(pred\|token\|opaque\|bf16\|[sufc]\d\w*\)\ze\['
syntax match hloName '%\k\+'
syntax region hloString start='"' skip='\\.' end='"' oneline
syntax match hloComment '//.*'
syntax region hloComment start='/\*' end='\*/'

highlight default link hloKeyword Keyword
highlight default link hloNumber Number
highlight default link hloOpcode Statement
highlight default link hloType Type
highlight default link hloName Identifier
highlight default link hloString String
highlight default link hloComment Comment
