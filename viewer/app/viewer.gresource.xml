<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/clgantt/Viewer">
    <file>details-panel.ui</file>
    <file>finding-card.ui</file>
    <file>flame-panel.ui</file>
    <file>job-bar.ui</file>
    <file>kernel-panel.ui</file>
    <file>record-dialog.ui</file>
    <file>source-view.ui</file>
    <file>sql-panel.ui</file>
    <file>statistics-panel.ui</file>
    <file>style.css</file>
    <file>verdict-panel.ui</file>
    <file>timeline-view.ui</file>
    <file>window.ui</file>
    <file alias="database.md">../../docs/database.md</file>
    <file alias="reference.md">../../docs/reference.md</file>
    <file alias="icons/scalable/apps/org.clgantt.Viewer.svg">org.clgantt.Viewer.svg</file>
  </gresource>
</gresources>
