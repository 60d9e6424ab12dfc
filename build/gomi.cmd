@echo off
"%~dp0..\runtime\node\bin\node.exe" --disable-warning=ExperimentalWarning "%~dp0..\lib\cli.mjs" %*
