<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="model/gltf+json">
    <comment>glTF model</comment>
    <sub-class-of type="application/json"/>
    <glob pattern="*.gltf"/>
  </mime-type>
  <mime-type type="model/gltf-binary">
    <comment>Binary glTF model</comment>
    <glob pattern="*.glb"/>
    <magic priority="50">
      <match type="string" offset="0" value="glTF"/>
    </magic>
  </mime-type>
</mime-info>
