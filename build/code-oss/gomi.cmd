@echo off
"%~dp0..\..\..\bin\gomi.cmd" %*
