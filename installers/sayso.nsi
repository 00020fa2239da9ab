; Installs Sayso for one user, with no administrator. pack_windows.py gives the definitions.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor ${COMPRESSOR}
Name "Sayso"
BrandingText "Sayso ${VERSION}"
OutFile "${SETUP}"

!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Sayso"
!define AT_LOGIN "Software\Microsoft\Windows\CurrentVersion\Run"
InstallDir "$LOCALAPPDATA\Programs\Sayso"
InstallDirRegKey HKCU "${LISTING}" "InstallLocation"

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_TEXT "Sayso lives in the tray. Hold Alt+M in any app, and speak.$\n$\nIn a new terminal, the command is sayso."
!define MUI_FINISHPAGE_RUN "$INSTDIR\saysow.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Sayso will be removed. Your settings, lists and reminders are kept."
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Sayso ARGUMENTS
    nsExec::Exec '"$INSTDIR\sayso.exe" ${ARGUMENTS}'
    Pop $0
!macroend

; A running program cannot be opened for writing. The tray app is given ten seconds to end.
!macro AwaitEnd PROGRAM
    StrCpy $1 0
    ${DoWhile} ${FileExists} "$INSTDIR\${PROGRAM}"
        ClearErrors
        FileOpen $0 "$INSTDIR\${PROGRAM}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        Sleep 250
        IntOp $1 $1 + 1
        ${If} $1 > 40
        ${AndIf} ${Cmd} `MessageBox MB_RETRYCANCEL "Sayso is still running. Close it, in terminals and in other apps too." /SD IDCANCEL IDCANCEL`
            SetErrorLevel 1
            Quit
        ${EndIf}
    ${Loop}
!macroend

!macro EndSayso
    !insertmacro Sayso quit
    !insertmacro AwaitEnd saysow.exe
    !insertmacro AwaitEnd sayso.exe
!macroend

!macro EditPath ACTION
    !insertmacro Sayso "-P -m user_path ${ACTION}"
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

Section
    ${If} ${FileExists} "$INSTDIR\sayso.exe"
        !insertmacro EndSayso
        RMDir /r "$INSTDIR\_internal"
    ${EndIf}
    SetOutPath "$INSTDIR"
    File /r "${PROGRAM}\*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    CreateShortcut "$SMPROGRAMS\Sayso.lnk" "$INSTDIR\saysow.exe"
    !insertmacro EditPath add

    WriteRegStr HKCU "${LISTING}" "DisplayName" "Sayso"
    WriteRegStr HKCU "${LISTING}" "DisplayVersion" "${VERSION}"
    WriteRegStr HKCU "${LISTING}" "DisplayIcon" "$INSTDIR\saysow.exe"
    WriteRegStr HKCU "${LISTING}" "InstallLocation" "$INSTDIR"
    WriteRegStr HKCU "${LISTING}" "UninstallString" '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${LISTING}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${LISTING}" "NoModify" 1
    WriteRegDWORD HKCU "${LISTING}" "NoRepair" 1
    ${GetSize} "$INSTDIR" "/S=0K" $0 $1 $2
    WriteRegDWORD HKCU "${LISTING}" "EstimatedSize" $0
SectionEnd

Section Uninstall
    !insertmacro EndSayso
    !insertmacro EditPath remove
    Delete "$SMPROGRAMS\Sayso.lnk"
    DeleteRegValue HKCU "${AT_LOGIN}" "Sayso"
    DeleteRegKey HKCU "${LISTING}"
    ; By name, since the user may have put files of their own here.
    RMDir /r "$INSTDIR\_internal"
    Delete "$INSTDIR\sayso.exe"
    Delete "$INSTDIR\saysow.exe"
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
SectionEnd
