vim.bo.commentstring = '// %s'
vim.opt_local.iskeyword:append({ '.', '-' })
vim.b.undo_ftplugin = 'setlocal commentstring< iskeyword<'
