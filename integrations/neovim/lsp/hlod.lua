-- For Neovim 0.11 and later: `vim.lsp.enable('hlod')`.
return {
  cmd = { 'hlod', 'lsp' },
  filetypes = { 'hlo' },
  root_markers = { '.git' },
  on_attach = function(_, buffer)
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    vim.keymap.set('n', 'gD', vim.lsp.buf.declaration, { buffer = buffer, desc = 'Python line' })
  end,
}
