<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.clgantt.Viewer</id>
  <name>clgantt</name>
  <summary>See where an OpenCL program’s time goes</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      clgantt records an unchanged OpenCL program and draws its host threads and device queues on
      one timeline. It highlights the time lost to waits and serialization, names the line to
      blame, and shows how the run would go with the fault fixed.
    </p>
  </description>
  <launchable type="desktop-id">org.clgantt.Viewer.desktop</launchable>
  <provides>
    <binary>clgantt</binary>
    <binary>clgantt-viewer</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
